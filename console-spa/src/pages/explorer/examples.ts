export const examples = [
  {
    label: "Latest executions",
    query: `{
  executions(first: 10) {
    edges {
      node { ref state action target explanation }
    }
    pageInfo { hasNextPage endCursor }
  }
}`,
  },
  {
    label: "Denials, with their rules",
    query: `{
  executions(filter: { states: [DENIED] }) {
    edges {
      node {
        ref
        target
        decision { reason blocking }
        rules { id text }
      }
    }
  }
}`,
  },
  {
    label: "Who approved what",
    query: `{
  approvals(filter: { state: CONSUMED }) {
    edges {
      node {
        execution { ref action target }
        votes { name approve comment at }
      }
    }
  }
}`,
  },
  {
    label: "What needs a person",
    query: `{
  waiting { approvals attention }
  executions(filter: { needsAttention: true }) {
    edges {
      node { ref attention explanation }
    }
  }
}`,
  },
] as const;
