import { useQuery } from "@tanstack/react-query";
import { type ChangeEvent, useState } from "react";
import { api, type profiles, type turn } from "@/api";
import { live } from "@/api/queries";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { showDialog } from "@/ui/dialogs";
import { Check, Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Select } from "@/ui/Menu";
import { Loaded } from "@/ui/States";

/** With no profile, adds one. */
export const editModel = (profile?: turn.Profile) => showDialog((close) => <ModelDialog {...{ profile, close }} />);

type Props = { profile?: turn.Profile; close: () => void };

function ModelDialog(props: Props) {
  const query = useQuery(live(["providers"], [], api.Providers));
  if (query.isPending) return null;
  return (
    <Dialog title={props.profile ? `Edit ${props.profile.name}` : "Add a model"} onClose={() => props.close()}>
      <Loaded query={query}>{(providers) => <ModelForm {...props} providers={providers} />}</Loaded>
    </Dialog>
  );
}

function ModelForm({ profile, providers, close }: Props & { providers: turn.Provider[] }) {
  const [draft, setDraft] = useState<profiles.Draft>({
    name: "",
    provider: providers[0]?.id ?? "",
    baseUrl: "",
    model: "",
    keyEnv: "",
    key: "",
    ...profile,
  });
  const [fromEnv, setFromEnv] = useState(!!profile?.keyEnv);
  const bind = (field: keyof profiles.Draft) => ({
    value: draft[field],
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => setDraft({ ...draft, [field]: target.value }),
  });
  const ownAddress = providers.find(({ id }) => id === draft.provider)?.baseUrl;
  const save = async () => {
    const unused = fromEnv ? { key: "" } : { keyEnv: "" };
    await api.SaveModel(profile?.name ?? "", { ...draft, ...unused, name: draft.name.trim() || draft.model });
    close();
  };
  return (
    <Form save={save}>
      {(busy) => (
        <>
          <div className="flex flex-col items-start gap-1">
            <span className="font-medium text-sm">Provider</span>
            <Select
              label="Provider"
              value={draft.provider}
              choices={providers.map(({ id, title }) => ({ value: id, title }))}
              // An address left over from another provider would get this one's key.
              onChange={(provider) => provider !== draft.provider && setDraft({ ...draft, provider, baseUrl: "" })}
            />
          </div>
          <Field
            label="Address"
            help={!ownAddress && "Ollama, LM Studio, OpenRouter, DeepSeek or any server like them."}
          >
            <Input placeholder={ownAddress || "http://localhost:11434/v1"} {...bind("baseUrl")} />
          </Field>
          <div className="grid grid-cols-2 gap-3">
            <Field label="Model id">
              <Input placeholder="As the provider writes it" {...bind("model")} />
            </Field>
            <Field label="Name">
              <Input placeholder={draft.model || "Optional"} {...bind("name")} />
            </Field>
          </div>
          {fromEnv ? (
            <Field label="Environment variable" help="Downbeat must be started with it set.">
              <Input className="font-mono" placeholder="MY_API_KEY" {...bind("keyEnv")} />
            </Field>
          ) : (
            <Field label="API key" help="Kept in your system keychain, and sent only to this address.">
              <Input
                type="password"
                placeholder={profile?.storedKey ? "Unchanged" : ownAddress ? "" : "A local server needs none"}
                {...bind("key")}
              />
            </Field>
          )}
          <Check className="text-sm" checked={fromEnv} onChange={({ target }) => setFromEnv(target.checked)}>
            Take the key from an environment variable instead
          </Check>
          <DialogActions>
            <Button onClick={() => close()}>Cancel</Button>
            <Button type="submit" variant="primary" busy={busy}>
              {profile ? "Save" : "Add"}
            </Button>
          </DialogActions>
        </>
      )}
    </Form>
  );
}
