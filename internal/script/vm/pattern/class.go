package pattern

// inSet takes a set with its brackets.
func inSet(set string, c byte) bool {
	i, last, wanted := 1, len(set)-1, true
	if set[i] == '^' {
		i, wanted = 2, false
	}
	for i < last {
		var found bool
		switch {
		case set[i] == '%':
			found, i = inClass(set[i+1], c), i+2
		case set[i+1] == '-' && i+2 < last:
			found, i = set[i] <= c && c <= set[i+2], i+3
		default:
			found, i = set[i] == c, i+1
		}
		if found {
			return wanted
		}
	}
	return !wanted
}

// inClass follows the C locale. A byte that names no class stands for itself.
func inClass(class, c byte) bool {
	letter, digit := (c|0x20)-'a' < 26, c-'0' < 10
	var found bool
	switch class | 0x20 {
	case 'a':
		found = letter
	case 'c':
		found = c < ' ' || c == 0x7f
	case 'd':
		found = digit
	case 'l':
		found = c-'a' < 26
	case 'p':
		found = c > ' ' && c < 0x7f && !letter && !digit
	case 's':
		found = c == ' ' || c >= '\t' && c <= '\r'
	case 'u':
		found = c-'A' < 26
	case 'w':
		found = letter || digit
	case 'x':
		found = digit || (c|0x20)-'a' < 6
	case 'z':
		found = c == 0
	default:
		return class == c
	}
	return found == (class >= 'a')
}
