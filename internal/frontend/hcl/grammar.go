package hcl

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
)

// grammar says what the language itself defines in one kind of block.
type grammar struct {
	// labels and arguments are separated by spaces. A required argument ends in "!".
	labels, arguments string
	blocks            map[string]*grammar
	rest              remainder
	// repeats tells that the parent may have several.
	repeats bool

	once   sync.Once
	schema *hcl.BodySchema
}

// remainder tells what else a block may hold.
type remainder uint8

const (
	nothingElse remainder = iota
	anyArguments
	// anyBody is arguments and blocks, dynamic ones too, that a provider's schema gives meaning to.
	anyBody
	// unread is kept as it was written.
	unread
)

type kinds = map[string]*grammar

var (
	plainBody = &grammar{rest: anyBody}
	dynamic   = &grammar{labels: "name", arguments: "for_each! iterator labels", blocks: kinds{"content": plainBody}}
	condition = &grammar{arguments: "condition! error_message!", repeats: true}
	// refused is read only so that it can be refused by name.
	refused = &grammar{rest: unread, repeats: true}

	provisioner = &grammar{labels: "type", arguments: "when on_failure", rest: anyBody, repeats: true,
		blocks: kinds{"_": plainBody, "connection": refused, "lifecycle": refused}}
	data = &grammar{labels: "type name", arguments: "count for_each provider depends_on", rest: anyBody, repeats: true, blocks: kinds{
		"_": plainBody, "locals": refused,
		"lifecycle": {arguments: "enabled", blocks: kinds{"precondition": condition, "postcondition": condition}},
	}}

	fileGrammar = &grammar{blocks: kinds{
		"terraform": {arguments: "required_version experiments language", repeats: true, blocks: kinds{
			"required_providers": {rest: anyArguments},
			"backend":            {labels: "type", rest: anyBody},
			"provider_meta":      {labels: "provider", rest: anyBody, repeats: true},
			"cloud":              refused,
			"encryption":         {rest: unread},
		}},
		"provider": {labels: "name", arguments: "alias version for_each count depends_on source", rest: anyBody, repeats: true,
			blocks: kinds{"_": plainBody, "lifecycle": refused, "locals": refused}},
		"variable": {labels: "name", arguments: "description default type sensitive ephemeral deprecated nullable", repeats: true,
			blocks: kinds{"validation": condition}},
		"locals": {rest: anyArguments, repeats: true},
		"output": {labels: "name", arguments: "description value depends_on sensitive ephemeral deprecated", repeats: true,
			blocks: kinds{"precondition": condition}},
		"module": {labels: "name", arguments: "source version count for_each depends_on providers", rest: anyArguments, repeats: true,
			blocks: kinds{"_": {rest: anyArguments}, "lifecycle": {arguments: "enabled"}}},
		"resource": {labels: "type name", arguments: "count for_each provider depends_on", rest: anyBody, repeats: true, blocks: kinds{
			"_": plainBody, "locals": refused, "connection": refused, "provisioner": provisioner,
			"lifecycle": {arguments: "create_before_destroy prevent_destroy ignore_changes replace_triggered_by enabled",
				blocks: kinds{"precondition": condition, "postcondition": condition}},
		}},
		"data":      data,
		"ephemeral": data,
		"moved":     {arguments: "from! to!", repeats: true},
		"import":    {arguments: "to! id! provider for_each", repeats: true},
		"removed":   {arguments: "from!", repeats: true, blocks: kinds{"lifecycle": {arguments: "destroy!"}, "provisioner": provisioner}},
		"check":     {labels: "name", repeats: true, blocks: kinds{"data": data, "assert": condition}},
	}}
)

func (g *grammar) bodySchema() *hcl.BodySchema {
	g.once.Do(func() {
		g.schema = &hcl.BodySchema{}
		for word := range strings.FieldsSeq(g.arguments) {
			name, required := strings.CutSuffix(word, "!")
			g.schema.Attributes = append(g.schema.Attributes, hcl.AttributeSchema{Name: name, Required: required})
		}
		for _, kind := range slices.Sorted(maps.Keys(g.blocks)) {
			g.schema.Blocks = append(g.schema.Blocks, hcl.BlockHeaderSchema{Type: kind, LabelNames: strings.Fields(g.blocks[kind].labels)})
		}
	})
	return g.schema
}
