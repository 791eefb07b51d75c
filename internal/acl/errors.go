package acl

// A ruleError says what is wrong with a rule, in Redis's words, without quoting it.
type ruleError string

func (e ruleError) Error() string { return string(e) }

const (
	errSyntax         ruleError = "Syntax error"
	errNoSuchPassword ruleError = "The password you are trying to remove from the user does not exist"
	errBadHash        ruleError = "The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters"
	errOpenSelector   ruleError = "Unmatched parenthesis in selector definition"
	errNestedArgument ruleError = "Allowing first-arg of a subcommand is not supported"
	errAfterAllKeys   ruleError = "Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid and does not have any effect. " +
		"Try 'resetkeys' to start with an empty list of patterns"
	errAfterAllChannels ruleError = "Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid and does not have any effect. " +
		"Try 'resetchannels' to start with an empty list of channels"
)

// An unknownName is a rule that names no command or category.
type unknownName string

func (unknownName) Error() string { return "Unknown command or category name in ACL" }
