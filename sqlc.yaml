version: "2"
sql:
  - engine: postgresql
    schema: migrations
    queries: queries
    gen:
      go:
        package: db
        out: db
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_sqlc_version: true
        query_parameter_limit: 3
        rename:
          account_ids: AccountIDs
          agent_ids: AgentIDs
          source_ids: SourceIDs
          ids: IDs
          event_ids: EventIDs
        overrides:
          - db_type: uuid
            go_type: github.com/google/uuid.UUID
          - db_type: uuid
            nullable: true
            go_type: { import: github.com/google/uuid, type: UUID, pointer: true }
          - db_type: timestamptz
            go_type: time.Time
          - db_type: timestamptz
            nullable: true
            go_type: { import: time, type: Time, pointer: true }
          - db_type: pg_catalog.timestamptz
            go_type: time.Time
