# The Compose file's policy. Workers pick up a change within seconds; docs/policy.md has the options.
mode: enforce
