package platform

import "github.com/corbel-iac/corbel/infra"

// Statement is one rule of an IAM policy.
type Statement struct {
	Effect    string
	Principal any `json:",omitempty"`
	Action    []string
	Resource  infra.String `json:",omitempty"`
	Condition any          `json:",omitempty"`
}

// Policy is an IAM policy document.
func Policy(statements ...Statement) infra.String {
	return infra.JSONEncode(map[string]any{"Version": "2012-10-17", "Statement": statements})
}
