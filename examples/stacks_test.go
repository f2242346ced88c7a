//go:build acceptance

package examples_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/corbel-iac/corbel/examples/pizza/shop"
	"github.com/corbel-iac/corbel/internal/testing/lab"
	"github.com/corbel-iac/corbel/internal/testing/leak"
)

// TestAcceptanceStacks runs them all at once, since most of their time is the
// AWS provider's own waiting. t.Parallel would allow only one for each core.
// Each engine has a moto and each stack a region to itself, because moto
// can tell only one database in a region apart.
func TestAcceptanceStacks(t *testing.T) {
	var running sync.WaitGroup
	for creator, tr := range map[string]trial{"corbel": {false, lab.StartMoto(t)}, "tofu": {true, lab.StartMoto(t)}} {
		for name, test := range map[string]func(*testing.T, trial){
			"quickstart": quickstart, "pizza": pizza, "policy": policy, "network": network, "multi-region": multiRegion,
			"eks": eks, "route53": route53, "cloudflare": cloudflare, "vault": vault, "mysql": mysqlServers,
			"half-hcl": halfHCL, "hcl-module": hclModule,
		} {
			running.Go(func() { t.Run(name+"-"+creator, func(t *testing.T) { test(t, tr) }) })
		}
	}
	running.Wait()
}

// find returns the first group of a regular expression.
func find(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	require.NotNil(t, match, "no %s in %s", pattern, text)
	return match[1]
}

func quickstart(t *testing.T, tr trial) {
	s := tr.stack(t, "quickstart")
	sums := filepath.Join(s.dir, "out", "SHA256SUMS")
	s.prove(func(string) { assert.FileExists(t, sums) }, func() { assert.NoFileExists(t, sums) })
}

// hclModule runs outside any Go module, so its directory stands in for the root of one.
func hclModule(t *testing.T, tr trial) {
	s := tr.stack(t, "hcl-module")
	require.NoError(t, os.CopyFS(filepath.Join(s.dir, "examples", "hcl-module", "modules"), os.DirFS("hcl-module/modules")))
	page := filepath.Join(s.dir, "out", "sale", "index.html")
	s.prove(func(string) { assert.FileExists(t, page) }, func() { assert.NoFileExists(t, page) })
}

func halfHCL(t *testing.T, tr trial) {
	s := tr.stack(t, "half-hcl")
	require.NoError(t, os.CopyFS(s.dir, os.DirFS("half-hcl")))
	notes := filepath.Join(s.dir, "out", "RELEASE")
	s.prove(func(string) {
		text, err := os.ReadFile(notes)
		require.NoError(t, err)
		assert.Contains(t, string(text), s.output("release"))
	}, func() { assert.NoFileExists(t, notes) })
}

// pizza starts a shop for OpenTofu, which runs only the provider. The program opens its own on the same orders.
func pizza(t *testing.T, tr trial) {
	s := tr.stack(t, "pizza")
	orders := filepath.Join(s.dir, "pizza-orders")
	server := httptest.NewServer(shop.Shop{Dir: orders, Lag: 300 * time.Millisecond}.Handler())
	t.Cleanup(server.Close)
	s.env = []string{"PIZZA_ENDPOINT=" + server.URL}
	placed := func() []os.DirEntry {
		entries, err := os.ReadDir(orders)
		require.NoError(t, err)
		return entries
	}
	s.prove(func(string) {
		assert.Len(t, placed(), 2)
		assert.Equal(t, "1600", s.output("my_price_cents"))
	}, func() { assert.Empty(t, placed()) })
}

// policy declares nothing itself. It judges each engine's plans of the quickstart.
func policy(t *testing.T, tr trial) {
	s := tr.stack(t, "quickstart")
	engine := s.run
	if tr.byTofu {
		engine = s.tofu()
	}
	judge := func(flags ...string) (string, error) {
		engine(append([]string{"plan", "-out=tfplan"}, flags...)...)
		cmd := exec.CommandContext(t.Context(), lab.Build(t, "./examples/policy"))
		cmd.Stdin = strings.NewReader(engine("show", "-json", "tfplan"))
		verdict, err := cmd.CombinedOutput()
		return string(verdict), err
	}
	verdict, err := judge()
	require.NoError(t, err, verdict)
	engine("apply", "tfplan")
	verdict, err = judge("-destroy")
	require.Error(t, err)
	assert.Contains(t, verdict, "module.staging.files_file.page would be deleted")
}

func network(t *testing.T, tr trial) {
	aws := cloud{t, tr.moto, "eu-west-1"}
	s := tr.stack(t, "network", aws.environ()...)
	s.prove(func(printed string) {
		assert.NotContains(t, printed, s.output("database_password"))
		instances := aws.query("ec2", "Action=DescribeInstances")
		assert.Contains(t, instances, "<privateIpAddress>"+s.output("server_ip")+"<")
		assert.Regexp(t, `^10\.10\.0\.`, s.output("server_ip"))
		databases := aws.query("rds", "Action=DescribeDBInstances")
		assert.Equal(t, s.output("database_endpoint"), find(t, `<Address>(.*?)<`, databases)+":5432")
		assert.Contains(t, databases, find(t, `<groupId>(.*?)<`, instances), "they share the security group")
		assert.Contains(t, aws.query("ec2", "Action=DescribeRouteTables"), "<gatewayId>igw-")
	}, func() {
		assert.NotContains(t, aws.query("ec2", "Action=DescribeVpcs"), "10.10.0.0/16")
		assert.NotContains(t, aws.query("rds", "Action=DescribeDBInstances"), "shop")
	})
}

func multiRegion(t *testing.T, tr trial) {
	aws := cloud{t, tr.moto, "us-east-1"}
	s := tr.stack(t, "multi-region", aws.environ()...)
	s.prove(func(string) {
		for bucket, region := range map[string]string{
			"corbel-ledger": "eu-west-1", "corbel-ledger-us-west-2": "us-west-2", "corbel-ledger-ap-northeast-1": "ap-northeast-1",
		} {
			assert.Contains(t, aws.get("s3", "/"+bucket+"?location"), ">"+region+"<")
			assert.Contains(t, aws.get("s3", "/"+bucket+"?versioning"), "Enabled")
		}
	}, func() { assert.NotContains(t, aws.get("s3", "/"), "corbel-ledger") })
}

func eks(t *testing.T, tr trial) {
	aws, server := cloud{t, tr.moto, "eu-west-2"}, lab.StartKubernetes(t)
	commands := t.TempDir()
	script := fmt.Sprintf(`#!/bin/sh
[ "$*" = "eks get-token --region eu-west-2 --cluster-name fleet" ] || exit 1
echo '{"apiVersion":"client.authentication.k8s.io/v1beta1","kind":"ExecCredential","status":{"token":%q}}'
`, server.Token)
	require.NoError(t, os.WriteFile(filepath.Join(commands, "aws"), []byte(script), 0o700)) //nolint:gosec // it must be executable
	s := stack{tr, t, testBinary(t, "eks"), t.TempDir(), append(aws.environ(),
		"LOCAL_API_SERVER="+server.URL, "LOCAL_API_SERVER_CA="+server.CAFile, "PATH="+commands+":"+os.Getenv("PATH"))}
	get := func(path string) string {
		return fetch(t, server.Client(t), http.MethodGet, server.URL+path, "", "Authorization", "Bearer "+server.Token)
	}
	s.prove(func(printed string) {
		if !tr.byTofu {
			assert.Contains(t, printed, "deferred")
		}
		assert.Regexp(t, `(?s)(aws_iam_role_policy_attachment.nodes\S+ Creation complete.*){3}aws_eks_node_group.batch: Creating`, printed)
		assert.Contains(t, aws.get("eks", "/clusters/fleet/node-groups"), `"batch"`)
		address := find(t, `<Address>(.*?)<`, aws.query("rds", "Action=DescribeDBInstances"))
		settings := decode[struct{ Data map[string]string }](t, get("/api/v1/namespaces/orders/configmaps/database"))
		assert.Equal(t, map[string]string{"host": address, "port": "5432", "name": "orders"}, settings.Data)
	}, func() {
		assert.Contains(t, get("/api/v1/namespaces/orders"), `"NotFound"`)
		assert.NotContains(t, aws.get("eks", "/clusters"), "fleet")
	})
}

func route53(t *testing.T, tr trial) {
	aws := cloud{t, tr.moto, "eu-central-1"}
	s := tr.stack(t, "dns", append(aws.environ(), "DNS_HOST=route53")...)
	const balancers = "Action=DescribeLoadBalancers&Version=2015-12-01"
	certificates := func() string {
		return aws.call("acm", http.MethodPost, "/", "{}", "X-Amz-Target", "CertificateManager.ListCertificates", "Content-Type", "application/x-amz-json-1.1")
	}
	s.prove(func(printed string) {
		assert.Regexp(t, `(?s)aws_lb_listener.tls: Creation complete.*aws_route53_record.www: Creating`, printed)
		assert.Contains(t, certificates(), "ISSUED")
		zone := find(t, `<Id>(/hostedzone/.*?)<`, aws.get("route53", "/2013-04-01/hostedzone"))
		records := aws.get("route53", "/2013-04-01"+zone+"/rrset")
		assert.Len(t, regexp.MustCompile(`acm-validations\.aws`).FindAllString(records, -1), 2, records)
		assert.Contains(t, records, find(t, `<DNSName>(.*?)<`, aws.query("elasticloadbalancing", balancers)))
	}, func() {
		assert.NotContains(t, certificates(), "shop.test")
		assert.NotContains(t, aws.get("route53", "/2013-04-01/hostedzone"), "shop.test")
		assert.NotContains(t, aws.query("elasticloadbalancing", balancers), "<DNSName>")
	})
}

// cloudflare only validates, which configures no provider: this one cannot be pointed at a local server.
func cloudflare(t *testing.T, tr trial) {
	s := tr.stack(t, "dns", "TF_VAR_zone_id=0")
	if tr.byTofu {
		s.tofu()("validate")
	} else {
		s.run("validate")
	}
}

func vault(t *testing.T, tr trial) {
	aws, server := cloud{t, tr.moto, "eu-north-1"}, lab.StartVault(t)
	s := tr.stack(t, "vault", append(aws.environ(), "VAULT_ADDR="+server.URL, "VAULT_TOKEN="+server.Token, "TF_VAR_verify_connection=false")...)
	get := func(path string) string {
		return fetch(t, http.DefaultClient, http.MethodGet, server.URL+"/v1/"+path, "", "X-Vault-Token", server.Token)
	}
	s.prove(func(printed string) {
		password := find(t, `"password":"(\w{24})"`, get("stock-passwords/data/owner"))
		assert.NotContains(t, printed, password)
		for name, content := range leak.Files(t, s.dir) {
			assert.False(t, leak.Holds(content, password), name)
		}
		address := find(t, `<Address>(.*?)<`, aws.query("rds", "Action=DescribeDBInstances"))
		assert.Contains(t, get("stock-db/config/stock"), "postgres://{{username}}:{{password}}@"+address+":5432/stock")
		assert.Contains(t, get("stock-db/roles/reader"), `CREATE ROLE \"{{name}}\" LOGIN PASSWORD '{{password}}'`)
	}, func() { assert.NotContains(t, get("sys/mounts"), "stock-db") })
}

func mysqlServers(t *testing.T, tr trial) {
	east, west := lab.StartMariaDB(t), lab.StartMariaDB(t)
	s := tr.stack(t, "mysql", "TF_VAR_east_endpoint="+east.Address, "TF_VAR_west_endpoint="+west.Address,
		"TF_VAR_admin="+east.User, "TF_VAR_admin_password="+east.Password)
	ask := func(dsn, query string) (answer string) {
		db, err := sql.Open("mysql", dsn)
		require.NoError(t, err)
		require.NoError(t, db.QueryRowContext(t.Context(), query).Scan(&answer))
		require.NoError(t, db.Close())
		return answer
	}
	const made = `SELECT COALESCE(GROUP_CONCAT(name ORDER BY name), '') FROM (
		SELECT CONVERT(schema_name USING ascii) AS name FROM information_schema.schemata WHERE schema_name REGEXP 'shop|events|scratch'
		UNION SELECT CONVERT(CONCAT(user, '@') USING ascii) FROM mysql.user WHERE user IN ('shop', 'monitor')) AS made`
	s.prove(func(string) {
		assert.Equal(t, "events,monitor@,shop,shop@", ask(east.DSN, made))
		assert.Equal(t, "events_archive,monitor@,scratch", ask(west.DSN, made))
		login := mysql.NewConfig()
		login.Net, login.Addr, login.DBName, login.User, login.Passwd = "tcp", east.Address, "shop", "shop", s.output("shop_password")
		assert.Equal(t, "shop@%", ask(login.FormatDSN(), "SELECT CURRENT_USER()"))
	}, func() { assert.Empty(t, ask(east.DSN, made)+ask(west.DSN, made)) })
}
