import { Check, MessageSquare, X } from "lucide-react";
import { useState } from "react";
import { useNow } from "~/api/clock";
import { useShell } from "~/shell/viewer";
import { Button } from "~/ui/button";
import { Form, Submit, TextArea, type Values } from "~/ui/form";
import { decide } from "./decide";
import type { Approval } from "./review";

/** The bar that stays under the reviewer's thumb. */
export function Answer({ approval }: { approval: Approval }) {
  const { can, viewer } = useShell();
  const [commenting, setCommenting] = useState(false);
  const late = useNow() >= Date.parse(approval.expiresAt);
  const barred =
    (!can("HUMAN_APPROVER") && "Only an approver can decide this, and you are not one.") ||
    (approval.votes.some((vote) => vote.name === viewer.email) && "You have answered. It needs someone else too.") ||
    (approval.execution.origin?.by === viewer.email && "You asked for this, so it needs someone else.") ||
    (late && "Its deadline has passed.");

  // The result appears at the top, even when the answer came too late.
  const answer = (values: Values) =>
    decide(approval, values.text("answer") === "approve", values.text("comment")).finally(() => scrollTo(0, 0));

  const buttons = (
    <>
      {!commenting && (
        <Button
          kind="quiet"
          icon={MessageSquare}
          aria-label="Add a comment"
          className="mr-auto"
          onClick={() => setCommenting(true)}
        />
      )}
      <Submit kind="plain" icon={X} name="answer" value="deny" className="max-md:h-12 max-md:flex-1 max-md:text-lg md:w-28">
        Deny
      </Submit>
      <Submit icon={Check} name="answer" value="approve" className="max-md:h-12 max-md:flex-1 max-md:text-lg md:w-28">
        Approve
      </Submit>
    </>
  );
  return (
    <div className="sticky bottom-0 z-20 -mx-4 border-t bg-surface px-4 py-3 md:mx-0 md:px-0">
      {barred ? (
        <p className="text-center text-muted">{barred}</p>
      ) : (
        <Form onSubmit={answer} footer={buttons}>
          {commenting && <TextArea name="comment" label="Comment" rows={2} maxLength={2000} autoFocus />}
        </Form>
      )}
    </div>
  );
}
