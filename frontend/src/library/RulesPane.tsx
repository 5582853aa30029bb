import { useQuery } from "@tanstack/react-query";
import { api } from "@/api";
import { live } from "@/api/queries";
import { useProject } from "@/project/current";
import { Section } from "@/ui/Page";
import { Loaded, Notice } from "@/ui/States";
import { TextEditor } from "./TextEditor";

const example = `For example:

- Money is in whole cents, never floating point.
- Ask before adding a dependency.
- A bug fix comes with a test that failed before it.`;

export default function RulesPane() {
  const { id } = useProject();
  const rules = useQuery(live(["rules", id], ["library", "focus"], () => api.Rules(id)));
  return (
    <Section
      title="Rules"
      description="Every agent gets these on every turn, exactly as written. A change applies from the next message."
    >
      {rules.data && rules.error && <Notice tone="bad">{rules.error.message}</Notice>}
      <Loaded query={rules}>
        {(file) => (
          <TextEditor
            name={file.path}
            label="Rules"
            file={file}
            placeholder={example}
            save={(text, replaces) => api.SaveRules(id, text, replaces)}
          >
            {file.digest ? "Kept in" : "Saving creates"} <code title={file.path}>.downbeat/rules.md</code>, which you
            can also edit there and commit.
          </TextEditor>
        )}
      </Loaded>
    </Section>
  );
}
