package key_test

import (
	"fmt"
	"log"
	"os"
	"regexp"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/runtime/backend/local"
	"github.com/corbel-iac/corbel/runtime/key/kms"
	"github.com/corbel-iac/corbel/runtime/key/vault"
	"github.com/corbel-iac/corbel/synth"
	"github.com/corbel-iac/corbel/synth/hcl"
)

// printKeys prints the key providers and the methods that the export uses.
func printKeys(declare func(*infra.Scope)) {
	graph, err := synth.Synth(declare)
	if err != nil {
		log.Fatal(err)
	}
	export, err := hcl.Render(graph)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(regexp.MustCompile(`\b(key_provider|method)\.\S+`).FindAllString(export.Files()["versions.tf"], -1))
}

func Example_passphrase() {
	printKeys(func(s *infra.Scope) {
		infra.Encrypt(s, infra.Passphrase("main", os.Getenv("STATE_PASSPHRASE")))
	})
	// Output: [key_provider.pbkdf2.main method.aes_gcm.main method.aes_gcm.main]
}

func Example_turningOn() {
	printKeys(func(s *infra.Scope) {
		key := kms.New("main", kms.Config{KeyID: "alias/state", Region: "eu-central-1"})
		infra.Encrypt(s, key, infra.Unencrypted())
	})
	// Output: [key_provider.aws_kms.main method.aes_gcm.main method.unencrypted.plain method.aes_gcm.main method.unencrypted.plain]
}

func Example_anotherStack() {
	printKeys(func(s *infra.Scope) {
		backend := local.New(local.Config{Path: "../network/terraform.tfstate"})
		theirs := vault.New("main", vault.Config{KeyName: "network-state"})
		infra.RemoteState(s, "network", backend, infra.DecryptWith(theirs))
	})
	// Output: [key_provider.openbao.main method.aes_gcm.main]
}
