@id("manage-identities")
permit (principal, action, resource is Identity);

@id("never-tier0")
@message("Tier 0 accounts are handled by the identity team only.")
forbid (principal, action, resource is Identity)
when { resource.privilege_class == "tier0" };

@id("only-standard-identities-unattended")
@approval("1")
forbid (principal, action, resource is Identity)
unless { resource.privilege_class == "standard" };
