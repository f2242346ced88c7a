package report

// Mark returns a function that takes back the problems which have been added since. No Flush may come between.
func (r *Reporter) Mark() (rewind func()) {
	r.problemsMu.Lock()
	defer r.problemsMu.Unlock()
	kept := len(r.problems)
	return func() {
		r.problemsMu.Lock()
		defer r.problemsMu.Unlock()
		r.problems = r.problems[:kept]
	}
}
