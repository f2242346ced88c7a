package infra

// Open declares an ephemeral resource, such as a password or a token, and returns a handle as [Add] does.
// It is opened afresh by each plan and each apply that needs it, closed afterwards, and stored nowhere.
// So its attributes may go only to provider settings, write-only attributes, other ephemeral resources and conditions.
func Open[E Ephemeral](s *Scope, name string, ephemeral E, options ...ReadOption) *E {
	return single(s, name, ephemeral, gather(options))
}

// OpenEach is [ForEach] for an ephemeral resource.
func OpenEach[V any, E Ephemeral](s *Scope, name string, elements Map[V], write func(key String, element V) E, options ...ReadOption) Map[E] {
	return each(s, name, elements, write, gather(options))
}

// OpenCount is [Count] for an ephemeral resource.
func OpenCount[N Numeric, E Ephemeral](s *Scope, name string, count N, write func(index Number) E, options ...ReadOption) List[E] {
	return counted(s, name, count, write, gather(options))
}

// EphemeralAsNull returns v with null in place of its ephemeral parts, so that it may be stored.
func EphemeralAsNull[V Value](v V) V { return call[V]("ephemeralasnull", v) }

// Applying is true during an apply and false during a plan, so that a provider can plan with a role that only reads. It is ephemeral.
func Applying(s *Scope) Bool { return from[Bool](s.open().Applying()) }
