// Policy fails a CI job whose plan deletes anything. It reads Terraform's plan
// format with terraform-json, so it works on OpenTofu's plans too.
//
//	go run . plan --out tfplan
//	go run . show --json tfplan | go run github.com/corbel-iac/corbel/examples/policy
//	go run . apply tfplan
//
// Apply the plan that was checked, as above: a saved plan does nothing else, and
// leaves its deferred work to the next plan.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	tfjson "github.com/hashicorp/terraform-json"
)

func main() {
	if err := check(os.Stdin); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println("The plan deletes nothing.")
}

// check also refuses what is not a plan, since a step that failed leaves the pipe empty.
func check(input io.Reader) error {
	var plan tfjson.Plan
	if err := json.NewDecoder(input).Decode(&plan); err != nil {
		return fmt.Errorf(`the input is not a plan from "show --json FILE": %w`, err)
	}
	if plan.PlannedValues == nil {
		return errors.New(`the input is not a plan: give "show --json" the file that "plan --out" saved`)
	}
	var violations []error
	for _, resource := range plan.ResourceChanges {
		switch actions := resource.Change.Actions; {
		case actions.Delete():
			violations = append(violations, fmt.Errorf("%s would be deleted", resource.Address))
		case actions.Replace():
			violations = append(violations, fmt.Errorf("%s would be deleted and replaced", resource.Address))
		}
	}
	return errors.Join(violations...)
}
