package snapshot

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/jsondoc"
)

// acronyms maps keys, in lower case, to ARM's spelling. az rebuilds keys from
// Python names, which keeps only the first capital of each word.
var acronyms = func() map[string]string {
	keys := map[string]string{}
	for key := range strings.FieldsSeq(`
		adminGroupObjectIDs applicationGatewayIPConfigurations authorizedIPRanges azurePortalFQDN
		blobCSIDriver capacityReservationGroupID clientAppID containerLogMaxSizeMB countIPv6
		customCATrustCertificates diskCSIDriver diskEncryptionSetID dnsServiceIP effectiveOutboundIPs
		enableAzureRBAC enableCSIProxy enableCustomCATrust enableFIPS enableLTS enableNodePublicIP
		enableOnlyIPv6Peering enablePrivateClusterPublicFQDN enableRBAC enableUltraSSD enableVTPM
		fileCSIDriver gatewayAPI hostGroupID installGPUDriver issuerURL kubeDNSOverrides linuxOSConfig
		localDNSProfile managedOutboundIPProfile managedOutboundIPs nodeOSUpgradeChannel
		nodePublicIPPrefixID nodePublicIPTags osDiskSizeGB osSKU outboundIPPrefixes outboundIPs
		podIPAllocationMode podSubnetID privateDNSZone privateEndpointVNetPolicies privateFQDN
		privateIPAddress privateIPAllocationMethod privateLinkServiceID proximityPlacementGroupID
		httpsCACert publicIPAddresses publicIPAddressVersion publicIPAllocationMethod publicIPPrefix
		publicIPPrefixes publicIPPrefixSize publicIPs resourceUID serverAppID swapFileSizeMB
		vnetDNSOverrides vnetSubnetID`) {
		keys[strings.ToLower(key)] = key
	}
	return keys
}()

var (
	// textMaps hold users' keys and, as values, text.
	textMaps = sets.New("config", "configurationProtectedSettings", "configurationSettings",
		"customLocationSettings", "labelIncludeFilter", "labels", "nodeLabels", "podLabels", "substitute", "tags")
	// objectMaps hold users' keys and, as values, objects of the API.
	objectMaps = sets.New("addonProfiles", "controlPlanePluginProfiles", "delegatedResources",
		"identityProfile", "kubeDNSOverrides", "kustomizations", "streamDeclarations", "userAssignedIdentities", "vnetDNSOverrides")
	// texts are strings, or arrays of them, that YAML without quotes makes into
	// numbers and booleans.
	texts = sets.New("availabilityZones", "currentKubernetesVersion", "currentOrchestratorVersion", "currentVersion",
		"branch", "commit", "conditionVersion", "semver", "tag", "zones",
		"destinationPortRange", "destinationPortRanges", "kubernetesVersion", "maxSurge", "maxUnavailable",
		"orchestratorVersion", "resourceUID", "sourcePortRange", "sourcePortRanges", "version",
		"balance-similar-node-groups", "max-empty-bulk-delete", "max-graceful-termination-sec",
		"max-total-unready-percentage", "ok-total-unready-count", "scale-down-utilization-threshold",
		"skip-nodes-with-local-storage", "skip-nodes-with-system-pods")
	// times are the settings that tools parse, and print in their own way.
	times = sets.New("start", "end", "until")
)

// speller respells resources. A fleet has millions of keys and only hundreds of different ones, so
// it works out once what each key means. The zero speller is ready to use.
type speller struct {
	words map[string]*word // by key
	uses  map[string]*use  // by key in lower case
	// objects counts those that it has started on.
	objects int

	// resource is the one being respelled, path leads to the current value, and err is the first fault.
	resource node
	path     jsondoc.Path
	err      *inputError
}

// word is what a key of the API stands for.
type word struct {
	// arm is its spelling there.
	arm                            string
	textMap, objectMap, text, time bool
	last                           *use
}

// use is the latest place of a key in any letter case.
type use struct {
	object int
	value  jsondoc.Value
}

// word returns the meaning of a key of the object called parent.
func (s *speller) word(parent, key string) *word {
	switch {
	case parent == "autoScalerProfile":
		key = dashed(key)
	case parent == "aadProfile" && key == "tenantId": // everywhere else ARM agrees with az
		key = "tenantID"
	}
	if w, known := s.words[key]; known {
		return w
	}
	if s.words == nil {
		s.words, s.uses = map[string]*word{}, map[string]*use{}
	}
	folded := strings.ToLower(key)
	arm := cmp.Or(acronyms[folded], key)
	s.uses[folded] = cmp.Or(s.uses[folded], new(use))
	s.words[key] = &word{arm, textMaps.Has(arm), objectMaps.Has(arm), texts.Has(arm), times.Has(arm), s.uses[folded]}
	return s.words[key]
}

// respell returns the resource at n with its keys and scalars as ARM spells
// them, and without nulls or the "resourceGroup" that az puts beside every ID.
// Keys that users chose stay as they are.
func (s *speller) respell(n node) (jsondoc.Value, *inputError) {
	s.resource, s.path, s.err = n, s.path[:0], nil
	v := s.value(n.Value, &word{})
	return v, s.err
}

// fail records a fault at the current value, or at steps below it.
func (s *speller) fail(fault func(position) *inputError, steps ...string) {
	if s.err == nil {
		s.err = fault(s.resource.locate(s.resource.path.Join(s.path...).Join(steps...)))
	}
}

// child respells v, which is one step below the current value.
func (s *speller) child(step string, v jsondoc.Value, name *word) jsondoc.Value {
	s.path = append(s.path, step)
	v = s.value(v, name)
	s.path = s.path[:len(s.path)-1]
	return v
}

// value respells v, which is the value of a key or an item of it.
func (s *speller) value(v jsondoc.Value, name *word) jsondoc.Value {
	switch {
	case v.Type() == jsondoc.TypeArray:
		return v.EditItems(func(i int, item jsondoc.Value) jsondoc.Value { return s.child(strconv.Itoa(i), item, name) })
	case v.Type() != jsondoc.TypeObject:
		return s.scalar(v, name)
	case name.arm == "extensionSettings": // Any JSON, which Azure passes on as it is.
		return v
	case name.textMap:
		return v.Rewrite(func(_ jsondoc.Path, leaf jsondoc.Value) jsondoc.Value { return asText(leaf) })
	}
	return s.object(v, name)
}

func (s *speller) object(v jsondoc.Value, name *word) jsondoc.Value {
	if v.Field("id").Exists() {
		v = v.WithField("resourceGroup", jsondoc.Value{})
	}
	if name.objectMap {
		return v.EditMembers(func(m jsondoc.Member) jsondoc.Member {
			return jsondoc.Member{Key: m.Key, Value: s.child(m.Key, m.Value, &word{})}
		})
	}
	words := s.keys(v, name, make([]*word, 0, 64))
	return v.EditMembers(func(m jsondoc.Member) jsondoc.Member {
		w := words[0]
		if words = words[1:]; w == nil {
			return jsondoc.Member{}
		}
		return jsondoc.Member{Key: w.arm, Value: s.child(m.Key, m.Value, w)}
	})
}

// keys appends the word for each key of an object, or nil for one that is null or a repeat. ARM
// ignores the case of its own keys, so two that differ only in that must agree.
func (s *speller) keys(v jsondoc.Value, name *word, words []*word) []*word {
	s.objects++
	for _, m := range v.Members() {
		var kept *word
		if m.Value.Exists() {
			switch w := s.word(name.arm, m.Key); {
			case w.last.object != s.objects:
				kept, *w.last = w, use{s.objects, m.Value}
			case !w.last.value.Equal(m.Value):
				s.fail(func(at position) *inputError { return repeatedKey(at, w.arm) }, m.Key)
			}
		}
		words = append(words, kept)
	}
	return words
}

func (s *speller) scalar(v jsondoc.Value, name *word) jsondoc.Value {
	switch text := v.Text(); {
	case strings.HasPrefix(text, "@{") && strings.HasSuffix(text, "}"), text == "System.Object[]",
		strings.HasPrefix(text, "System.Collections."), text == "System.Management.Automation.OrderedHashtable":
		s.fail(func(at position) *inputError {
			return at.fault("PowerShell's ConvertTo-Json cut off the settings below this point, because its -Depth was too low")
		})
	case name.text:
		return asText(v)
	case name.time:
		return inUTC(v)
	case v.Type() == jsondoc.TypeNumber:
		return plainNumber(v)
	}
	return v
}

// inUTC spells an instant as ARM does. az ends it in +00:00, and PowerShell
// moves it to the local zone.
func inUTC(v jsondoc.Value) jsondoc.Value {
	text := strings.Replace(v.Text(), " ", "T", 1)
	if strings.HasSuffix(text, "Z") && text == v.Text() {
		return v
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if t, err := time.Parse(layout, text); err == nil {
			return jsondoc.String(t.UTC().Format(time.RFC3339Nano))
		}
	}
	return v
}

// plainNumber drops the point and exponent of a whole number. Python prints a
// spot price of -1 as -1.0.
func plainNumber(v jsondoc.Value) jsondoc.Value {
	f, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil || f != math.Trunc(f) || math.Abs(f) > math.MaxInt32 {
		return v
	}
	return jsondoc.Int(int(f))
}

// dashed turns scanInterval into scan-interval.
func dashed(key string) string {
	if !strings.ContainsFunc(key, unicode.IsUpper) {
		return key
	}
	var b strings.Builder
	for i, r := range key {
		if i > 0 && unicode.IsUpper(r) {
			b.WriteByte('-')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

func asText(v jsondoc.Value) jsondoc.Value {
	if v.Type() == jsondoc.TypeNumber || v.Type() == jsondoc.TypeBool {
		return jsondoc.String(v.Text())
	}
	return v
}
