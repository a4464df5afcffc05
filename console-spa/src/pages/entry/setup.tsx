import { useNavigate } from "@tanstack/react-router";
import { post } from "~/api/client";
import { EmailField, Entry, NewPasswordFields, newPassword, signIn } from "~/shell/entry";
import { Form, Submit, TextField, type Values } from "~/ui/form";

export default function SetupPage() {
  const navigate = useNavigate();
  async function setUp(values: Values) {
    const [email, password] = [values.text("email"), newPassword(values)];
    await post("/auth/setup", { secret: location.hash.slice(1), tenant: values.text("name"), email, password });
    await signIn(email, password);
    await navigate({ to: "/", replace: true });
  }
  return (
    <Entry title="Set up Interlock">
      <p className="text-muted">You will be its first administrator. This link works once.</p>
      <Form onSubmit={setUp} footer={<Submit className="flex-1">Set up</Submit>}>
        <TextField name="name" label="Organisation" hint="It cannot be changed later." required autoFocus />
        <EmailField />
        <NewPasswordFields />
      </Form>
    </Entry>
  );
}
