package model

import "interlock/server/auditlog"

// AuditEventConnection is a page of the log.
type AuditEventConnection = Connection[auditlog.Event]

// AuditEventEdge is one event in a page.
type AuditEventEdge = Edge[auditlog.Event]
