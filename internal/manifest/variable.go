package manifest

import "github.com/akshift/akshift/internal/lazyregexp"

// Variable matches what stands in for a value until a tool or a person fills it in: the forms of
// Flux, envsubst and clusterctl, of kustomize and Azure Pipelines, of templates, and of examples.
var Variable = lazyregexp.New(`\$\{(?:[^{}]|\{[^{}]*\})*\}|\$[A-Z_][A-Z0-9_]+|\$\([\w.]+\)|#\{[^{}]*\}#?|\{\{.*?\}\}|\b__[A-Za-z]\w*__\b|<[A-Za-z][\w -]{2,}>`)
