package cli_test

import (
	"fmt"
	"time"

	"github.com/corbel-iac/corbel/infra"
	"github.com/corbel-iac/corbel/providers/files"
	"github.com/corbel-iac/corbel/runtime/backend/local"
)

func environments(s *infra.Scope) {
	type sizing struct {
		MinSize, MaxSize int
		Grace            time.Duration
	}
	states := infra.Setting[string](s, "states", "The directory that keeps the states.")
	size := infra.SettingOr(s, "size", sizing{MinSize: 1, MaxSize: 2, Grace: time.Minute}, "")
	infra.Variable(s, "token", infra.Var[infra.String]{Default: infra.Str("hush"), Sensitive: true, Description: "For the API."})
	infra.StoreState(s, local.New(local.Config{Path: states + "/default.tfstate", WorkspaceDir: states}))

	infra.Add(s, "size", files.File{Path: infra.Str(s.Workspace() + ".txt"), Content: infra.Str(fmt.Sprintln(size))})
	if infra.SettingOr(s, "monitored", false, "Whether there is an alarm.") {
		infra.Add(s.Module("monitoring"), "alarm", files.File{Path: infra.Str("alarm.txt"), Content: infra.Str("on")})
	}
}
