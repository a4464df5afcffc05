# Regenerate from the repository's root: go tool -modfile=tools/gqlgen.mod gqlgen generate --config graph/gqlgen.yml
schema: [graph/schema/*.graphqls]
exec:
  layout: follow-schema
  dir: graph/generated
  package: generated
  worker_limit: 256
model:
  filename: graph/model/models_gen.go
  package: model
resolver:
  layout: follow-schema
  dir: graph
  package: graph
  filename_template: "{name}.resolvers.go"
  omit_template_comment: true
autobind: [interlock/graph/model]
local_prefix: interlock

omit_complexity: true # bounds.go weighs every query in one way
omit_getters: true
omit_gqlgen_file_notice: true
omit_gqlgen_version_in_file_notice: true
omit_root_models: true
omit_slice_element_pointers: true
skip_mod_tidy: true
skip_validation: true

directives:
  role: { skip_runtime: true } # access.go enforces it, and refuses a field that has none

models:
  ID:
    model: [interlock/graph/model.ID, github.com/99designs/gqlgen/graphql.UUID]
  Int:
    model:
      - github.com/99designs/gqlgen/graphql.Int
      - github.com/99designs/gqlgen/graphql.Int32
      - github.com/99designs/gqlgen/graphql.Int64
