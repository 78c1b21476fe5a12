"""What an audit is asked to do: the validated model, the audit file, limits and schemas."""
