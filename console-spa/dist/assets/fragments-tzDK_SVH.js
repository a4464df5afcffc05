import{y as e}from"./index-BXHw31B3.js";var t=e(`
  fragment Summary on Execution {
    id ref state attention createdAt target reference
    actionType { label }
    agent { name space }
  }
`),n=e(`
  fragment Whole on Execution {
    ...Summary
    explanation operation arguments path runId compromise planHash bundleHash charge
    actionType { label inverse }
    externalCase { source id url }
    claims { incidentId severity environment role criticality justification }
    origin { kind remedyId original { ref } by reason }
    resubmittedAs { ref }
    reversedBy { ref }
    rules { id forbid approvals text file line }
    dispatch { outcome tier deadline }
    facts {
      resource {
        precondition version observedAt
        account { name }
        sources { name }
        inventory { role privilegeClass environment criticality tags }
      }
      incident { id status severity observedAt source { name } }
      signals { verdict confidence capability producer producerVersion observedAt receivedAt source { name } }
    }
  }
`,[t]);export{n,t};