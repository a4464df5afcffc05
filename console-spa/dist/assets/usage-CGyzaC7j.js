import{kt as e,y as t}from"./index-BXHw31B3.js";var n=t(`
  fragment Usage on LimitUsage {
    space used max surgeId
    limit { id actions scope windowSeconds max countExecutions review }
    shares { holder used freesAt }
  }
`),r=({space:e,limit:t})=>`${e}/${t.id}`,i=({max:t,countExecutions:n,windowSeconds:r,scope:i,review:a})=>`${t.toLocaleString()} ${n?`executions`:`targets`} in ${e(r)}${i===`tenant`?``:` for each ${i}`}, then ${a?`review`:`denial`}`;export{r as n,i as r,n as t};