import{G as e,K as t,d,ht as r,it as i}from"./index-B_I-uzxG.js";var a={name:`ban`,size:24,node:[[`circle`,{cx:`12`,cy:`12`,r:`10`,key:`1mglay`}],[`path`,{d:`M4.929 4.929 19.07 19.071`,key:`196cmz`}]]};a.node;var o=i(a),s={name:`hourglass`,size:24,node:[[`path`,{d:`M5 22h14`,key:`ehvnwv`}],[`path`,{d:`M5 2h14`,key:`pdyrp9`}],[`path`,{d:`M17 22v-4.172a2 2 0 0 0-.586-1.414L12 12l-4.414 4.414A2 2 0 0 0 7 17.828V22`,key:`1d314k`}],[`path`,{d:`M7 2v4.172a2 2 0 0 0 .586 1.414L12 12l4.414-4.414A2 2 0 0 0 17 6.172V2`,key:`1vvvr6`}]]};s.node;var c=i(s),l=d(`
  fragment Summary on Execution {
    id ref state attention createdAt target reference
    actionType { label }
    agent { name space }
  }
`),u=d(`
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
`,[l]),n=r(),f={ATTEMPTED:{label:`Attempted`,tone:`neutral`},PENDING_APPROVAL:{label:`Held`,tone:`warn`,icon:c},RESERVED:{label:`Reserved`,tone:`busy`},DISPATCH_COMMITTED:{label:`In flight`,tone:`busy`},INDETERMINATE:{label:`Outcome unknown`,tone:`warn`},EXECUTED:{label:`Executed`,tone:`good`},DENIED:{label:`Denied`,tone:`bad`,icon:o},STALE_AUTHORIZATION:{label:`Went stale`,tone:`neutral`},FAILED_NOT_EXECUTED:{label:`Not executed`,tone:`bad`},FAILED_EFFECT_UNKNOWN:{label:`Effect unknown`,tone:`bad`}};function p({execution:{state:t,attention:d}}){let{label:r,...i}=f[t];return d&&t!==`INDETERMINATE`?n.jsx(e,{tone:`warn`,children:`Needs attention`}):n.jsx(e,{...i,children:r})}function m({execution:{state:e,attention:d,explanation:r}}){let{label:i,tone:a,icon:o}=f[e];return n.jsxs(t,{tone:d?`warn`:a,icon:o,title:i,children:[r,` `,e===`STALE_AUTHORIZATION`&&`Nothing was done. The agent must ask again.`]})}var h=({actionType:e,target:t})=>`${e.label} ${t}`;export{l as a,f as i,p as n,u as o,h as r,c as s,m as t};