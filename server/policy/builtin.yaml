# The actions that every bundle has, in the form that a bundle declares its own.
endpoint.isolate:
  label: Isolate endpoint
  target: endpoint
  inverse: endpoint.lift_isolation
  provider_operation: contain
endpoint.lift_isolation:
  label: Lift isolation
  target: endpoint
  arguments:
    reason: { type: string, values: [false_positive, remediated] }
  inverse: endpoint.isolate
  provider_operation: lift_containment
identity.disable:
  label: Disable account
  target: identity
  inverse: identity.enable
identity.enable:
  label: Enable account
  target: identity
  inverse: identity.disable
identity.revoke_sessions:
  label: Revoke sessions
  target: identity
identity.reset_password:
  label: Reset password
  target: identity
  arguments:
    require_change_at_next_sign_in: { type: boolean }
