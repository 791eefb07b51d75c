package compile

import "fmt"

// A parser reads tokens, and emits instructions to the innermost function.
type parser struct {
	lexer
	*scope
	levels int
}

func (p *parser) accept(kind string) bool {
	if p.token.kind != kind {
		return false
	}
	p.advance()
	return true
}

func (p *parser) require(kind string) {
	if p.token.kind != kind {
		p.failHere("'" + kind + "' expected")
	}
}

func (p *parser) expect(kind string) {
	p.require(kind)
	p.advance()
}

func (p *parser) expectClosing(kind, opener string, line int) {
	if p.token.kind != kind && line != p.line {
		p.failHere(fmt.Sprintf("'%s' expected (to close '%s' at line %d)", kind, opener, line))
	}
	p.expect(kind)
}

func (p *parser) expectName() string {
	name := p.token.value
	p.expect(tokenName)
	return name
}

func (p *parser) descend() {
	if p.levels++; p.levels > maxLevels {
		p.fail("chunk has too many syntax levels")
	}
}

func (p *parser) limit(s *scope, count, most int, what string) {
	if count <= most {
		return
	}
	if s.outer == nil {
		p.fail(fmt.Sprintf("main function has more than %d %s", most, what))
	}
	p.fail(fmt.Sprintf("function at line %d has more than %d %s", s.Line, most, what))
}

func (p *parser) emit(op, a, b, c int) int {
	p.Code = append(p.Code, Instruction{Op: uint8(op), A: uint8(a), B: int32(b), C: int32(c), Line: int32(p.lastLine)})
	return len(p.Code) - 1
}

// blame moves the last instruction to a line.
func (p *parser) blame(line int) { p.Code[len(p.Code)-1].Line = int32(line) }
