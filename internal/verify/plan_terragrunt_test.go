package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/verify"
)

// logFormats write a line as Terragrunt does.
var logFormats = map[string]func(level, unit, message string) string{
	"pretty": func(level, unit, message string) string {
		return fmt.Sprintf("09:30:00.250 %-6s [%s] tofu: %s\n", strings.ToUpper(level), unit, message)
	},
	"colours": func(level, unit, message string) string {
		return fmt.Sprintf("\x1b[0;90m09:30:00.250\x1b[0m \x1b[0;37m%-6s\x1b[0m \x1b[0;38;5;66m[%s] \x1b[0m\x1b[0;36mterraform: \x1b[0m%s\r\n",
			strings.ToUpper(level), unit, message)
	},
	"key-value": func(level, unit, message string) string {
		return fmt.Sprintf("time=2026-05-04T09:30:00Z level=%s prefix=%s tf-path=tofu msg=%s\n", level, unit, message)
	},
	"json": func(level, unit, message string) string {
		return fmt.Sprintf(`{"time":"2026-05-04T09:30:00Z", "level":%q, "working-dir":%q, "msg":%s}`+"\n", level, unit, jsondoc.String(message+"\n"))
	},
	"bare": func(level, _, message string) string {
		if level == "stdout" {
			return message + "\n"
		}
		return fmt.Sprintf("%.4s[0000] %s\n", strings.ToUpper(level), message)
	},
}

func TestTerragruntLogs(t *testing.T) {
	quiet, network := planOf(planned("cluster", "no-op")).String(), planOf(planned("subnet", "delete")).String()
	for format, line := range logFormats {
		start := line("info", "aks", "Initializing the backend...") + line("stdout", "aks", quiet)
		for name, tc := range map[string]struct{ log, want, says string }{
			"one unit":      {start, "", `{resource module.m["k"]`},
			"two that meet": {start + line("stdout", "net", network), "change-replaces", `] module.m["k"].azurerm_subnet.x`},
			"one in pieces": {
				line("stdout", "net", network[:60]) + start + line("stdout", "net", network[60:]), "change-replaces", "azurerm_subnet.x",
			},
			"a failure":       {start + line("error", "net", "exit status 1"), "plan-unreadable", "Line 3 reports a failure"},
			"an odd prefix":   {start + "[job 7] 09:30:00.250 ERROR  Run failed\n", "plan-unreadable", "Line 3 reports a failure"},
			"Terraform's own": {start + "╷\n│ Error: no plan\n╵\n", "plan-unreadable", "Line 4 reports a failure"},
			"in the summary":  {start + "\n❯❯ Run Summary  2 units  1s\n   Succeeded    1\n   Failed       1\n", "plan-unreadable", "failure"},
			"a lost unit":     {start + "\n❯❯ Run Summary  2 units  1s\n   Succeeded    2\n", "plan-unreadable", "names 2 units"},
			"one never run":   {line("info", "", "Queue:\n- Unit aks\n- Unit net") + start, "plan-unreadable", "names 2 units"},
			"a lost end":      {start + line("stdout", "net", network[:60]), "plan-unreadable", "Line 3 is truncated"},
			"a lost start":    {start + line("stdout", "net", network[60:]), "plan-unreadable", "Line 3 is truncated"},
			"a cut prefix":    {start + line("info", "net", "Initializing")[:9], "plan-unreadable", "Line 3 is truncated"},
		} {
			if format == "bare" && name == "one in pieces" {
				continue // That format passes output on as it is.
			}
			t.Run(format+"/"+name, func(t *testing.T) { checkPlan(t, tc.log, tc.want, tc.says) })
		}
		if _, err := verify.Plan([]byte(line("info", "aks", "No changes."))); err == nil || !strings.Contains(err.Error(), "Terragrunt") {
			t.Errorf("%s: got %v", format, err)
		}
	}
	checkPlan(t, `09:30:00.250 STDOUT terraform: {"format_version":"1.2","planned_values":{},"resource_changes":[]}`, "", "")
}
