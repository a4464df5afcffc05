import{P as e,d as t}from"./index-B_I-uzxG.js";var n=t(`
  mutation Decide($id: ID!, $planHash: String!, $approve: Boolean!, $comment: String!) {
    decideApproval(id: $id, planHash: $planHash, approve: $approve, comment: $comment) {
      execution { state attention explanation }
    }
  }
`);async function r({id:t,planHash:r},i,a){return(await e(n,{id:t,planHash:r,approve:i,comment:a})).decideApproval.execution}export{r as t};