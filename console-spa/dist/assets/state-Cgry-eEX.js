import{Lt as e,ct as a,st as i,y as r}from"./index-CC7vM6u2.js";import{n,t}from"./hourglass-BrU1NXcW.js";var o=r(`
  fragment Summary on Execution {
    id ref state attention createdAt target reference
    actionType { label }
    agent { name space }
  }
`),s=r(`
  fragment Whole on Execution {
    ...Summary
    explanation operation arguments path runId compromise planHash bundleHash charge
    actionType { label inverse }
    externalCase { source id url }
    claims { incidentId severity environment role criticality justification }
    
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
`,[o]),c=e(),l={ATTEMPTED:{label:`Attempted`,tone:`neutral`},PENDING_APPROVAL:{label:`Held`,tone:`warn`,icon:t},RESERVED:{label:`Reserved`,tone:`busy`},DISPATCH_COMMITTED:{label:`In flight`,tone:`busy`},INDETERMINATE:{label:`Outcome unknown`,tone:`warn`},EXECUTED:{label:`Executed`,tone:`good`},DENIED:{label:`Denied`,tone:`bad`,icon:n},STALE_AUTHORIZATION:{label:`Went stale`,tone:`neutral`},FAILED_NOT_EXECUTED:{label:`Not executed`,tone:`bad`},FAILED_EFFECT_UNKNOWN:{label:`Effect unknown`,tone:`bad`}};function u({execution:{state:e,attention:a}}){let{label:r,...n}=l[e];return a&&e!==`INDETERMINATE`?c.jsx(i,{tone:`warn`,children:`Needs attention`}):c.jsx(i,{...n,children:r})}function d({execution:{state:e,attention:i,explanation:r}}){let{label:n,tone:t,icon:o}=l[e];return c.jsxs(a,{tone:i?`warn`:t,icon:o,title:n,children:[r,` `,e===`STALE_AUTHORIZATION`&&`Nothing was done. The agent must ask again.`]})}var f=({actionType:e,target:a})=>`${e.label} ${a}`;export{o as a,l as i,u as n,s as o,f as r,d as t};