@id("isolate-endpoints")
permit (principal, action == Action::"endpoint.isolate", resource);

@id("release-endpoints")
permit (principal, action == Action::"endpoint.lift_isolation", resource);

@id("never-domain-controllers")
@message("Domain controllers are isolated by the on-call engineer only.")
forbid (principal, action == Action::"endpoint.isolate", resource)
when { resource.role == "domain_controller" };

@id("only-workstations-unattended")
@approval("1")
forbid (principal, action == Action::"endpoint.isolate", resource)
unless { resource.role == "workstation" };

@id("review-unless-compromised")
@approval("1")
forbid (principal, action == Action::"endpoint.isolate", resource)
when { context.operation == "isolate.corroborated" }
unless { context.compromise == "compromised" };
