import { RouterProvider } from "@tanstack/react-router";
import { setNonce } from "get-nonce";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { router } from "./router";
import { Toasts } from "./ui/toast";
import "./styles.css";

// Dialogs and editors add style elements, which the content security policy admits only with the page's nonce.
setNonce(document.querySelector<HTMLElement>("meta[property=csp-nonce]")?.nonce ?? "");

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <RouterProvider router={router} />
    <Toasts />
  </StrictMode>,
);
