import{Rt as e,jt as t,st as n,y as r}from"./index-BXHw31B3.js";var i=e(),a=r(`
  fragment Remedy on Remedy {
    id kind by reason createdAt
    progress { total waiting sending held executed denied failed skipped }
  }
`),o=({kind:e,progress:n})=>e===`UNDO`?`Undo ${t(n.total,`action`)}`:`Resubmit ${t(n.total,`request`)}`,s=[{label:`Executed`,look:`fill-solid text-good`},{label:`Held`,look:`fill-hollow text-warn`},{label:`Not carried out`,look:`fill-striped text-bad`},{label:`To go`,look:`fill-solid text-edge`}],c=({progress:e})=>[e.executed,e.held,e.denied+e.failed+e.skipped,e.waiting+e.sending];function l({remedy:e}){let[,t,r,a]=c(e);return a?i.jsxs(n,{tone:`busy`,children:[a.toLocaleString(),` to go`]}):t?i.jsxs(n,{tone:`warn`,children:[t.toLocaleString(),` held`]}):r?i.jsxs(n,{tone:`warn`,children:[r.toLocaleString(),` not carried out`]}):i.jsx(n,{tone:`good`,children:`All done`})}export{o as a,c as i,l as n,s as r,a as t};