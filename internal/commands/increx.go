package commands

import (
	"math"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

// increment is the options of INCREX. Positions are 0 for those not given.
type increment struct {
	setOptions
	amountAt, lowAt, highAt      int
	float, saturate, onlyIfNoTTL bool

	intAmount, intLow, intHigh       int64
	floatAmount, floatLow, floatHigh numeric.Extended
}

const (
	notInteger engine.Error = " is not an integer or out of range"
	notFloat   engine.Error = " is not a valid float"
)

func (o *increment) parse(c *call) error {
	for i := 2; i < len(c.Args); i++ {
		var position *int
		switch opt := optionNamed(c.Args[i]); {
		case (c.Is(i, "byint") || c.Is(i, "byfloat")) && o.amountAt == 0:
			position, o.float = &o.amountAt, c.Is(i, "byfloat")
		case c.Is(i, "lbound") && o.lowAt == 0:
			position = &o.lowAt
		case c.Is(i, "ubound") && o.highAt == 0:
			position = &o.highAt
		case c.Is(i, "saturate") && !o.saturate:
			o.saturate = true
		case c.Is(i, "enx") && !o.onlyIfNoTTL && o.given != optPersist:
			o.onlyIfNoTTL = true
		case opt&optDeadline != 0 && o.given == 0:
			position, o.given = &o.timeAt, opt
		case opt == optPersist && o.given == 0 && !o.onlyIfNoTTL:
			o.given = opt
		default:
			return errSyntax
		}
		if position != nil {
			if i++; i == len(c.Args) {
				return errSyntax
			}
			*position = i
		}
		if i == o.amountAt {
			if err := o.parseAmount(c.Args[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *increment) parseAmount(text []byte) (err error) {
	if !o.float {
		var ok bool
		if o.intAmount, ok = numeric.ParseInt(text); !ok {
			return "ERR Increment" + notInteger
		}
		return nil
	}
	if o.floatAmount, err = parseExtended(text, "ERR Increment"+notFloat); err == nil && !o.floatAmount.IsFinite() {
		return engine.Error("ERR BYFLOAT increment cannot be Infinity")
	}
	return err
}

// parseBounds reads the bounds that are given, over their defaults.
func parseBounds[T int64 | numeric.Extended](c *call, o *increment, parse func([]byte) (T, bool), complaint engine.Error, low, high T) (_, _ T, err error) {
	var ok bool
	if o.lowAt != 0 {
		if low, ok = parse(c.Args[o.lowAt]); !ok {
			return low, high, "ERR LBOUND" + complaint
		}
	}
	if o.highAt != 0 {
		if high, ok = parse(c.Args[o.highAt]); !ok {
			return low, high, "ERR UBOUND" + complaint
		}
	}
	return low, high, nil
}

func (o *increment) parseLimits(c *call) (err error) {
	var crossed bool
	if o.float {
		o.floatLow, o.floatHigh, err = parseBounds(c, o, numeric.ParseExtended, notFloat, numeric.MaxExtended().Neg(), numeric.MaxExtended())
		crossed = err == nil && o.floatLow.Cmp(o.floatHigh) > 0
	} else {
		o.intLow, o.intHigh, err = parseBounds(c, o, numeric.ParseInt, notInteger, math.MinInt64, math.MaxInt64)
		crossed = err == nil && o.intLow > o.intHigh
	}
	if crossed {
		return engine.Error("ERR LBOUND can't be greater than UBOUND")
	}
	return err
}

func increx(c *call) error {
	o := increment{intAmount: 1}
	if err := o.parse(c); err != nil {
		return err
	}
	if err := o.parseLimits(c); err != nil {
		return err
	}
	if o.onlyIfNoTTL && o.given == 0 {
		return engine.Error("ERR ENX flag requires an expiration")
	}
	deadline, err := o.deadline(c)
	if err != nil {
		return err
	}
	e, add, happened := c.Write(1), o.addInt, eventIncr
	if o.float {
		add, happened = o.addFloat, eventIncrFloat
	}
	value, err := add(c, e)
	if value == nil {
		return err
	}
	old := e.Deadline()
	sets := o.given&optDeadline != 0 && (!o.onlyIfNoTTL || old == keyspace.NoDeadline)
	if sets && hasPassed(c, deadline) {
		expireAt(c, e, deadline)
		return nil
	}
	e.SetString(value, old)
	if e.Changed(happened); sets {
		e.SetDeadline(deadline)
		e.Notify(eventExpire)
	} else if o.given == optPersist {
		removeDeadline(e)
	}
	logString(c, e)
	return nil
}

// addInt writes the reply, and returns the key's new value, or nil if that would be out of bounds.
func (o *increment) addInt(c *call, e *keyspace.Entry) (value []byte, err error) {
	old, err := intValue(e)
	if err != nil {
		return nil, err
	}
	sum, overflow := addInts(old, o.intAmount)
	if overflow != nil {
		sum = math.MaxInt64 ^ o.intAmount>>63
	}
	n := min(max(sum, o.intLow), o.intHigh)
	switch {
	case !o.saturate && (overflow != nil || n != sum):
		n = old
	case (n-old < 0) != (n < old):
		return nil, engine.Error("ERR applied increment would overflow")
	default:
		value = c.Digits(n)
	}
	c.Reply.Array(2)
	c.Reply.Int(n)
	c.Reply.Int(n - old)
	return value, nil
}

// addFloat is like addInt.
func (o *increment) addFloat(c *call, e *keyspace.Entry) (value []byte, err error) {
	old, err := floatValue(e)
	if err != nil {
		return nil, err
	}
	if !old.IsFinite() {
		return nil, engine.Error("ERR value cannot be Infinity")
	}
	x := old.Add(o.floatAmount)
	within := x.IsFinite() && x.Cmp(o.floatLow) >= 0 && x.Cmp(o.floatHigh) <= 0
	switch {
	case within:
	case !o.saturate:
		x = old
	case x.Cmp(o.floatHigh) >= 0:
		x = o.floatHigh
	default:
		x = o.floatLow
	}
	if !x.Sub(old).IsFinite() {
		return nil, engine.Error("ERR applied increment would be Infinity")
	}
	digits := numeric.AppendExtended(nil, x)
	c.Reply.Array(2)
	c.Reply.Decimal(digits)
	c.Reply.Decimal(numeric.AppendExtended(nil, x.Sub(old)))
	if within || o.saturate {
		value = digits
	}
	return value, nil
}
