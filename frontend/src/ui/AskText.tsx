import { useState } from "react";
import { Button } from "./Button";
import { Dialog, DialogActions } from "./Dialog";
import type { TextQuestion } from "./dialogs";
import { Field, Input, Textarea } from "./Field";
import { Form } from "./Form";

export default function AskText({ close, ...question }: TextQuestion & { close: () => void }) {
  const [text, setText] = useState(question.initial ?? "");
  return (
    <Dialog title={question.title} description={question.description} onClose={close}>
      <Form save={() => question.save(text).then(() => close())}>
        {(busy) => (
          <>
            <Field label={question.label}>
              {question.long ? (
                <Textarea rows={5} value={text} onChange={(event) => setText(event.target.value)} />
              ) : (
                <Input value={text} onChange={(event) => setText(event.target.value)} />
              )}
            </Field>
            <DialogActions>
              <Button onClick={() => close()}>Cancel</Button>
              <Button type="submit" variant="primary" busy={busy} disabled={!question.long && !text.trim()}>
                {question.action}
              </Button>
            </DialogActions>
          </>
        )}
      </Form>
    </Dialog>
  );
}
