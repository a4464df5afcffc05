import{G as e,y as t}from"./index-BXHw31B3.js";var n=t(`
  mutation Decide($id: ID!, $planHash: String!, $approve: Boolean!, $comment: String!) {
    decideApproval(id: $id, planHash: $planHash, approve: $approve, comment: $comment) {
      execution { state attention explanation }
    }
  }
`);async function r({id:t,planHash:r},i,a){return(await e(n,{id:t,planHash:r,approve:i,comment:a})).decideApproval.execution}export{r as t};