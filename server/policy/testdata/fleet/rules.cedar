// Responders may act; the forbids below say when not.
@id("responders")
permit (principal in Group::"responders", action, resource);

@id("never-domain-controllers") @message("Ask the on-call engineer; see https://wiki.example/dc.")
forbid (principal, action == Action::"endpoint.isolate", resource) when { resource.role == "domain_controller" };

@id("only-workstations-unattended") @approval("1")
forbid (principal, action == Action::"endpoint.isolate", resource) unless { resource.role == "workstation" };

@id("corroborate") @approval("2") @approvers("soc leads")
forbid (principal, action == Action::"endpoint.isolate", resource)
when { context.operation == "isolate.corroborated" && context.compromise != "compromised" };

@id("break-glass")
forbid (principal, action, resource == Identity::"break-glass@demo.example");
