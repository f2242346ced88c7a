package infra_test

import (
	"encoding/json"
	"maps"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/examples/gen/aws"
	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/internal/program"
	"github.com/corbel-iac/corbel/providers/local"
	"github.com/corbel-iac/corbel/providers/random"
	"github.com/corbel-iac/corbel/synth/hcl"
	"github.com/corbel-iac/corbel/synth/synthtest"
)

func readFile(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

// exported returns all of a program's HCL, with each run of white space as one space.
func exported(t *testing.T, program func(*infra.Scope)) string {
	t.Helper()
	export, err := hcl.Render(synthtest.Synth(t, program).Graph)
	require.NoError(t, err)
	return strings.Join(strings.Fields(strings.Join(slices.Sorted(maps.Values(export.Files())), "\n")), " ")
}

func TestHowFieldsAreRead(t *testing.T) {
	for want, read := range map[string]func(*aws.EksCluster) any{
		"c.certificate_authority[0].data":       func(c *aws.EksCluster) any { return c.CertificateAuthority.At(0).Data },
		"c.vpc_config[0].vpc_id":                func(c *aws.EksCluster) any { return c.VpcConfig.VpcID },
		"tolist(c.vpc_config[0].subnet_ids)[0]": func(c *aws.EksCluster) any { return c.VpcConfig.SubnetIDs.At(0) },
		"c.vpc_config[0].subnet_ids":            func(c *aws.EksCluster) any { return c.VpcConfig.SubnetIDs },
		"one(c.access_config[*].authentication_mode)": func(c *aws.EksCluster) any {
			return c.AccessConfig.AuthenticationMode
		},
		"one(flatten(c.encryption_config[*].provider)[*].key_arn)": func(c *aws.EksCluster) any {
			return c.EncryptionConfig.Provider.KeyArn
		},
		"one(c.timeouts[*].create)":      func(c *aws.EksCluster) any { return c.Timeouts.Create },
		"length(c.access_config) > 0":    func(c *aws.EksCluster) any { return infra.Present(c.AccessConfig) },
		"length(c.timeouts[*]) > 0":      func(c *aws.EksCluster) any { return infra.Present(c.Timeouts) },
		`"${c.name}: 100% of 3 is true"`: func(c *aws.EksCluster) any { return infra.Format("%s: 100%% of %d is %v", c.Name, 3, true) },
	} {
		text := exported(t, func(s *infra.Scope) {
			infra.Export(s, "v", read(infra.Add(s, "c", aws.EksCluster{
				Name: infra.Str("n"), RoleArn: infra.Str("r"), VpcConfig: &aws.EksCluster_VpcConfig{SubnetIDs: infra.Strs()},
			})))
		})
		assert.Contains(t, strings.ReplaceAll(text, "aws_eks_cluster.c", "c"), "value = "+want+" }")
	}
}

func TestBlocks(t *testing.T) {
	type disk = aws.Instance_EbsBlockDevice
	named := func(name infra.String) disk { return disk{DeviceName: name} }
	type inputs struct {
		on    infra.Bool
		names infra.List[infra.String]
		other *aws.Instance
	}
	for name, c := range map[string]struct {
		write      func(inputs) aws.Instance
		has, lacks []string
	}{
		"conditional": {write: func(in inputs) aws.Instance {
			return aws.Instance{RootBlockDevice: infra.When(in.on, &aws.Instance_RootBlockDevice{VolumeSize: infra.Num(8)})}
		}, has: []string{`dynamic "root_block_device" { for_each = var.on ? [1] : [] content { volume_size = 8 } }`}},
		"decided at once": {write: func(inputs) aws.Instance {
			return aws.Instance{RootBlockDevice: infra.When(infra.False, &aws.Instance_RootBlockDevice{})}
		}, lacks: []string{"root_block_device"}},
		"written and repeated": {write: func(in inputs) aws.Instance {
			return aws.Instance{EbsBlockDevice: infra.Concat(infra.ListOf(named(infra.Str("a"))), infra.Transform(in.names, named))}
		}, has: []string{`ebs_block_device { device_name = "a" } dynamic "ebs_block_device" { for_each = var.names content { device_name = ebs_block_device.value } }`}},
		"copied": {write: func(in inputs) aws.Instance {
			return aws.Instance{RootBlockDevice: in.other.RootBlockDevice}
		}, has: []string{"for_each = aws_instance.other.root_block_device", "volume_size = root_block_device.value.volume_size"}, lacks: []string{"volume_id"}},
		"copied and changed": {write: func(in inputs) aws.Instance {
			bigger := *in.other.RootBlockDevice
			bigger.VolumeSize = infra.Num(99)
			return aws.Instance{RootBlockDevice: &bigger}
		}, has: []string{"for_each = length(aws_instance.other.root_block_device) > 0 ? [1] : []", "volume_size = 99"}, lacks: []string{"volume_id"}},
		"whole resource copied": {write: func(in inputs) aws.Instance { return *in.other },
			has: []string{"ami = aws_instance.other.ami"}, lacks: []string{"other.id ", "other.arn"}},
	} {
		t.Run(name, func(t *testing.T) {
			text := exported(t, func(s *infra.Scope) {
				infra.Add(s, "this", c.write(inputs{
					infra.Variable(s, "on", infra.Var[infra.Bool]{}),
					infra.Variable(s, "names", infra.Var[infra.List[infra.String]]{}),
					infra.Add(s, "other", aws.Instance{}),
				}))
			})
			for _, part := range c.has {
				assert.Contains(t, text, part)
			}
			for _, part := range c.lacks {
				assert.NotContains(t, text, part)
			}
		})
	}
}

func TestIgnoredPaths(t *testing.T) {
	assert.Contains(t, exported(t, func(s *infra.Scope) {
		infra.Add(s, "a", aws.Instance{}, infra.IgnoreChanges(func(self *aws.Instance) infra.Fields {
			return infra.Fields{self.Tags.Get("k"), self.RootBlockDevice.Iops, self.CPUOptions, self.Timeouts.Create}
		}))
	}), `ignore_changes = [tags["k"], root_block_device[0].iops, cpu_options, timeouts.create]`)
}

type login struct {
	infra.Object
	UserName  infra.String
	Password  infra.String `corbel:"pass,required"`
	SubnetIDs infra.List[infra.String]
}

func TestOwnStructsAsVariables(t *testing.T) {
	assert.Contains(t, exported(t, func(s *infra.Scope) { infra.Variable(s, "v", infra.Var[login]{}) }),
		"object({ pass = string subnet_ids = optional(list(string)) user_name = optional(string) })")
}

func TestLiteralsThatReachASecretPlaceStayOutOfTheHCL(t *testing.T) {
	secret := infra.Str("hunter2")
	logins := map[string]login{"a": {UserName: infra.Str("shown"), Password: secret}}
	file := func(content infra.String) local.SensitiveFile {
		return local.SensitiveFile{Filename: infra.Str("shown"), Content: content}
	}
	for name, program := range map[string]func(*infra.Scope, infra.String){
		"direct":   func(s *infra.Scope, _ infra.String) { infra.Add(s, "f", file(secret)) },
		"template": func(s *infra.Scope, v infra.String) { infra.Add(s, "f", file(infra.Format("%s:hunter2", v))) },
		"branch":   func(s *infra.Scope, v infra.String) { infra.Add(s, "f", file(infra.If(v.Is("shown"), secret, v))) },
		"function": func(s *infra.Scope, _ infra.String) { infra.Add(s, "f", file(infra.Base64Encode(secret))) },
		"document": func(s *infra.Scope, _ infra.String) { infra.Add(s, "f", file(infra.JSONEncode([]string{"hunter2"}))) },
		"looked up": func(s *infra.Scope, v infra.String) {
			infra.Add(s, "f", file(infra.Lookup(infra.MapOf(logins), v).Password))
		},
		"provider": func(s *infra.Scope, _ infra.String) {
			infra.Configure(s, aws.Provider{Profile: infra.Str("shown"), Token: infra.Sensitive(secret)})
		},
		"loop": func(s *infra.Scope, _ infra.String) {
			lines := infra.Collect(infra.MapOf(logins), func(_ infra.String, l login) infra.String { return l.Password })
			infra.Add(s, "f", file(infra.Join("\n", lines)))
		},
		"instances": func(s *infra.Scope, _ infra.String) {
			infra.ForEach(s, "f", infra.MapOf(logins), func(_ infra.String, l login) local.SensitiveFile {
				return local.SensitiveFile{Filename: l.UserName, Content: l.Password}
			})
		},
		"default": func(s *infra.Scope, _ infra.String) {
			infra.Variable(s, "shown", infra.Var[infra.String]{Default: secret, Sensitive: true})
		},
	} {
		text := exported(t, func(s *infra.Scope) { program(s, infra.Variable(s, "v", infra.Var[infra.String]{})) })
		assert.NotContains(t, text, "hunter2", name)
		assert.Contains(t, text, `"shown"`, name)
	}
}

func TestOutputsAreSensitiveWhereASecretReaches(t *testing.T) {
	g := synthtest.Synth(t, func(s *infra.Scope) {
		password := infra.Add(s, "p", random.Password{Length: infra.Num(8)})
		file := infra.Add(s, "f", local.File{Filename: infra.Str("f"), Content: infra.Format("p=%s", password.Result)})
		passwords := infra.Count(s, "ps", 2, func(infra.Number) random.Password { return random.Password{Length: infra.Num(8)} })
		logins := infra.ListOf(login{UserName: file.ID, Password: password.Result})
		for name, value := range map[string]any{
			"secret_attribute": password.Result,
			"secret_resource":  password,
			"secret_passed_on": infra.Upper(file.Content),
			"secret_condition": infra.If(password.Result.Is(""), file.ID, file.Filename),
			"secret_splat":     infra.Transform(passwords, func(p random.Password) infra.String { return p.Result }),
			"secret_member":    infra.Transform(logins, func(l login) infra.String { return infra.Lower(l.Password) }),
			"secret_variable":  infra.Variable(s, "v", infra.Var[infra.String]{Sensitive: true}),
			"secret_dynamic":   infra.AnyOf(password).Get("result"),
			"plain_attribute":  password.Length,
			"plain_neighbour":  file.Filename,
			"plain_length":     infra.Len(passwords),
			"plain_splat":      infra.Transform(passwords, func(p random.Password) infra.Number { return p.Length }),
			"plain_member":     infra.Transform(logins, func(l login) infra.String { return infra.Lower(l.UserName) }),
			"plain_revealed":   infra.Nonsensitive(password.Result),
		} {
			infra.Export(s, name, value)
		}
	})
	for _, output := range (*program.Sealed)(g.Graph).Config().Outputs {
		assert.Equal(t, strings.HasPrefix(output.Name, "secret"), output.Sensitive, output.Name)
	}
}

func TestJSONEncodeAgreesWithEncodingJSON(t *testing.T) {
	type common struct{ Kind string }
	type Named struct{ Inner int }
	type document struct {
		common
		Named    `json:"named"`
		Renamed  string         `json:"renamed"`
		Skipped  string         `json:"-"`
		Empty    []int          `json:",omitempty"`
		Zero     time.Time      `json:",omitzero"`
		Quoted   int            `json:",string"`
		ByNumber map[int]string `json:"by_number"`
		Nil      *int
		Bytes    []byte
		Raw      json.RawMessage
		Address  netip.Addr
		Numbers  []any
	}
	value := document{
		common: common{"k"}, Named: Named{1}, Renamed: `"<${x}>"`, Skipped: "s", Quoted: 7, ByNumber: map[int]string{2: "b"},
		Bytes: []byte{0xff}, Raw: json.RawMessage(`{"a":[1,null]}`), Address: netip.MustParseAddr("10.0.0.1"),
		Numbers: []any{0.1, float32(0.1), int64(-1), json.Number("1.5")},
	}
	want, err := json.Marshal(value)
	require.NoError(t, err)
	g := synthtest.Synth(t, func(*infra.Scope) {})
	assert.JSONEq(t, string(want), synthtest.Value(g, infra.JSONEncode(value)))

	withOutputs := struct {
		Exact, Null infra.Number
		Omitted     infra.String `json:",omitempty"`
	}{Exact: infra.Num(uint64(1<<64 - 1))}
	assert.Equal(t, `{"Exact":18446744073709551615,"Null":null}`, synthtest.Value(g, infra.JSONEncode(withOutputs))) //nolint:testifylint // JSONEq would round
}

func TestNestedLoopsOverOneFilteredListKeepTheirElementsApart(t *testing.T) {
	kept := infra.Filter(infra.Strs("a", "", "b"), func(e infra.String) infra.Bool { return infra.Not(e.Is("")) })
	pairs := infra.Transform(kept, func(x infra.String) infra.List[infra.String] {
		return infra.Transform(kept, func(y infra.String) infra.String { return infra.Format("%s%s", x, y) })
	})
	numbered := infra.Enumerate(kept, func(i infra.Number, e infra.String) infra.String { return infra.Format("%d%s", i, e) })
	g := synthtest.Synth(t, func(*infra.Scope) {})
	assert.Equal(t, "aa ab ba bb 0a 1b", synthtest.Value(g, infra.Join(" ", infra.Concat(infra.Flatten(pairs), numbered))))
}
