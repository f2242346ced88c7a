package marks

// Copy tells where the value of a computed attribute comes from.
type Copy struct {
	// Argument is repeated part for part.
	Argument string
	// Setting, which may be empty, is the provider's setting that adds more.
	Setting string
}

// Defaults lists each Setting.
var Defaults = []string{"default_tags", "default_labels"}

// CopyIn knows the attributes in which providers repeat an argument by design. Their schemas do not say so.
func CopyIn(resourceType, attribute string) (Copy, bool) {
	switch {
	case resourceType == "terraform_data" && attribute == "output":
		return Copy{Argument: "input"}, true
	case resourceType == "kubernetes_manifest" && attribute == "object":
		return Copy{Argument: "manifest"}, true
	case attribute == "tags_all":
		return Copy{"tags", "default_tags"}, true
	case attribute == "effective_labels" || attribute == "terraform_labels":
		return Copy{"labels", "default_labels"}, true
	default:
		return Copy{}, false
	}
}
