package aks

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
)

// Redaction stands where a secret was. It must never be sent to Azure.
const Redaction = "<redacted>"

// Redacted returns r without nulls, and with [Redaction] for every secret: the
// properties of class [Secret], credentials inside URLs and connection strings,
// and free-form settings whose name or content says that they are secret.
func (r Resource) Redacted() Resource { return Resource{Redact(r.Kind(), r.Doc)} }

// Redact is [Resource.Redacted] for all or part of a document that has no ID.
func Redact(kind Kind, document jsondoc.Value) jsondoc.Value {
	secret := secretsOf(kind)
	return document.Rewrite(func(path jsondoc.Path, v jsondoc.Value) jsondoc.Value {
		text := v.Text()
		switch {
		case text == "":
			return v
		case secret(path), freeForm(path) && secretSetting(path[len(path)-1], text), isTag(path) && secretValue.MatchString(text):
			return jsondoc.String(Redaction)
		case !strings.Contains(text, "@") && !strings.Contains(text, "="): // Each pattern below needs one of the two.
			return v
		case path.HasPrefix(proxyConfig):
			text = proxyLogin.ReplaceAllString(text, "${1}"+Redaction+"@")
		case freeForm(path), path.HasPrefix(fluxSource):
			if !isCloneURL(text) {
				text = urlToken.ReplaceAllString(text, "${1}"+Redaction+"@")
			}
			text = parameter.ReplaceAllStringFunc(text, redactParameter)
		}
		if text = RedactText(text); text == v.Text() {
			return v
		}
		return jsondoc.String(text)
	})
}

// isCloneURL reports whether a text is a URL as Azure DevOps shows it, whose user name is only the organization.
func isCloneURL(text string) bool {
	user, rest, _ := strings.Cut(strings.TrimPrefix(text, "https://"), "@")
	path, hosted := strings.CutPrefix(rest, "dev.azure.com/")
	return hosted && strings.HasPrefix(path, user+"/") && !strings.ContainsAny(path, "?@ ")
}

// IsRedacted reports whether a secret was removed from v, or from inside it.
func IsRedacted(v jsondoc.Value) bool {
	for _, leaf := range v.Leaves() {
		if strings.Contains(leaf.Text(), Redaction) {
			return true
		}
	}
	return false
}

// RedactText removes the passwords of URLs, the signatures of signed URLs and
// the keys of connection strings from any text, such as an error message.
func RedactText(text string) string {
	if strings.Contains(text, "@") && strings.Contains(text, "://") {
		text = urlPassword.ReplaceAllString(text, "${1}"+Redaction+"@")
	}
	if maySign(text) {
		text = signedParameter.ReplaceAllString(text, "${1}"+Redaction)
	}
	return text
}

// maySign reports whether an "=" in text follows the last two letters of a name in [signedParameter].
// That spares SSH keys and certificates the pattern, which is slow on long texts.
func maySign(text string) bool {
	for before, after, found := strings.Cut(text, "="); found; before, after, found = strings.Cut(after, "=") {
		switch strings.ToLower(before[max(len(before)-2, 0):]) {
		case "ig", "ey", "rd", "wd":
			return true
		}
	}
	return false
}

var (
	proxyConfig      = jsondoc.Split("properties.httpProxyConfig")
	extensionSetting = jsondoc.Split("properties.configurationSettings.*")
	addonSetting     = jsondoc.Split("properties.addonProfiles.*.config.*")
	fluxVariable     = jsondoc.Split("properties.kustomizations.*.postBuild.substitute.*")
	fluxSource       = jsondoc.Split("properties.*.url")

	// A password may hold "@", so these run to the last one. A proxy's may hold
	// anything, and its user name alone may be a token.
	urlPassword     = lazyregexp.New(`(://[^\s/:@]*:)[^\s/]*@`)
	proxyLogin      = lazyregexp.New(`(?s)^(\w+://)?.*@`)
	signedParameter = lazyregexp.New(`(?i)([?&]sig=|\b(?:AccountKey|SharedAccessKey|Password|Pwd)=)[^\s&;"]+`)
	// Git hosts take a token in the place of a user name.
	urlToken = lazyregexp.New(`(?i)(https?://)[^\s/:@]+@`)

	// parameter matches name=value in a query, a connection string or a command line. An Azure
	// Function takes its key as "code".
	parameter = lazyregexp.New(`(?i)(?:[?&]code|[\w.-]*(?:` + secretWords + `|key|pwd|pat|sas)[\w.-]*)=[^\s&;"]+`)
	yamlField = lazyregexp.New(`(?m)^[ \t-]*([\w.-]+): +(\S.*)$`)

	secretName = lazyregexp.New(`(?i)` + secretWords + `|(api|access|account|private|license|shared|instrumentation).?key|(^|[._-])(pwd|pat|sas)$|^[?&]code$`)
	// These names speak of a secret without holding one.
	aboutSecret = lazyregexp.New(`(?i)(name|namespace|ref|id|path|interval|enabled?|url|uri)$`)
	// Any key is taken for a secret, unless it is public or one of a map, as a label's is.
	keyName     = lazyregexp.New(`(?i)keys?[._-]?(value|data|base64|b64|pem|primary|secondary)?[._\[-]?\d*\]?$`)
	harmlessKey = lazyregexp.New(`(?i)(public|max|min|topology|label|annotation|taint|tag|partition|sort|routing)[._-]?key|` +
		`(tolerations?|taints?|match(expressions|fields)|ref)[\[\].\d]+key$`)
	secretValue = lazyregexp.New(`PRIVATE KEY-----|^eyJ[\w-]+\.[\w-]+\.|^(gh[opsu]_|github_pat_|glpat-|xox[bp]-)[\w-]{20}`)
)

const secretWords = `passw(or)?d|passphrase|secret|token|credential|connection.?string`

// freeForm reports whether path is in a map that takes any name and any value.
func freeForm(path jsondoc.Path) bool {
	return path.HasPrefix(extensionSetting) || path.HasPrefix(addonSetting) || path.HasPrefix(fluxVariable)
}

func isTag(path jsondoc.Path) bool { return len(path) > 1 && path[len(path)-2] == "tags" }

// secretSetting reports whether a setting is a secret, or is JSON or YAML with one in it.
func secretSetting(name, value string) bool {
	if secretField(name, value) {
		return true
	}
	if !strings.ContainsAny(value, `:["`) { // It is neither.
		return false
	}
	if document, err := jsondoc.Parse([]byte(value)); err == nil {
		for path, leaf := range document.Leaves() {
			if secretField(strings.Join(append([]string{name}, path...), "."), leaf.Text()) {
				return true
			}
		}
	}
	return slices.ContainsFunc(yamlField.FindAllStringSubmatch(value, -1), func(field []string) bool {
		return secretField(name+"."+field[1], field[2])
	})
}

func secretField(name, value string) bool {
	if jsondoc.String(value).Is("", "true", "false") {
		return false
	}
	return secretName.MatchString(name) && !aboutSecret.MatchString(name) ||
		keyName.MatchString(name) && !harmlessKey.MatchString(name) ||
		secretValue.MatchString(value)
}

func redactParameter(text string) string {
	if name, value, _ := strings.Cut(text, "="); secretField(name, value) {
		return name + "=" + Redaction
	}
	return text
}
