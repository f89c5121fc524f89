/** The tabs that GraphiQL opens with. They run on the demo: `graph-lineage serve --demo`. */
export const EXAMPLES = [
  `# Where does the board's net revenue come from?
# Press Ctrl+Enter to run it. The other tabs hold more examples.
query Origins {
  fieldLineage(
    field: {
      namespace: "postgres://warehouse:5432"
      dataset: "dwh.reports.board_kpis"
      field: "net_revenue"
    }
    indirect: false
  ) {
    nodes {
      depth
      field { name dataset { name } }
    }
    truncated
    notices { message }
  }
}
`,
  `# What would a change to this column reach, and through which jobs?
query Impact {
  fieldLineage(
    field: {
      namespace: "postgres://shop-db:5432"
      dataset: "shop.public.customers"
      field: "email"
    }
    direction: FORWARD
    indirect: false
  ) {
    edges {
      target { name dataset { name owners } }
      masking
      job { name }
    }
  }
}
`,
  `# Which roles can read a column, and how?
query WhoSees {
  field(namespace: "acl://prod", dataset: "portal.sales.customers", field: "email") {
    access { role visibility rowFiltered }
  }
}
`,
  `# Where can a role read what is kept from it elsewhere?
query Exposures {
  exposures {
    items {
      role
      kind
      certain
      restricted { name dataset { name } }
      exposed { name dataset { name } }
    }
    complete
    blindSpots { kind message }
  }
}
`,
  `# Which runs failed, and why?
query FailedRuns {
  runs(state: FAIL, first: 5) {
    items { job { name } startedAt error }
  }
}
`,
];
