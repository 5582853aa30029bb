import { useQuery } from "@tanstack/react-query";
import { Plus, Sparkles } from "lucide-react";
import { TrialResult, TryButton } from "@/agents/TryIt";
import { api, type turn } from "@/api";
import { live, useAction } from "@/api/queries";
import { enginesQuery } from "@/api/threads";
import { Button } from "@/ui/Button";
import { confirm } from "@/ui/dialogs";
import { Select } from "@/ui/Menu";
import { Row, Rows, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { toastError } from "@/ui/toasts";
import { editModel } from "./ModelDialog";

export default function ModelsPane() {
  const models = useQuery(live(["models"], ["profiles"], api.Models));
  return (
    <>
      <Section
        title="Models"
        description="For the built-in engine, which plans, reviews and writes with no agent installed."
        actions={
          <Button icon={Plus} onClick={() => editModel()}>
            Add a model
          </Button>
        }
      >
        <Loaded query={models}>
          {(all) =>
            all.length === 0 ? (
              <div className="box">
                <Empty icon={Sparkles} title="No model yet">
                  Add one with an API key, or the address of a model that runs on this machine.
                </Empty>
              </div>
            ) : (
              <Rows>
                {all.map((profile) => (
                  <Model key={profile.name} profile={profile} />
                ))}
              </Rows>
            )
          }
        </Loaded>
      </Section>
      {!!models.data?.length && <Roles models={models.data} />}
    </>
  );
}

function Model({ profile }: { profile: turn.Profile }) {
  const { name, model, baseUrl, keyEnv, storedKey } = profile;
  const remove = useAction(async () => {
    const description = storedKey ? "Its key is removed from your keychain too." : undefined;
    if (await confirm({ title: `Remove ${name}?`, description, action: "Remove", danger: true })) {
      await api.RemoveModel(name);
    }
  });
  const key = storedKey ? "key in your keychain" : keyEnv ? `key from ${keyEnv}` : "no key";
  return (
    <Row title={name} detail={`${model} · ${baseUrl} · ${key}`}>
      <Button onClick={() => editModel(profile)}>Edit</Button>
      <Button busy={remove.busy} onClick={() => remove.run()}>
        Remove
      </Button>
    </Row>
  );
}

function Roles({ models }: { models: turn.Profile[] }) {
  const engine = useQuery(enginesQuery()).data?.find(({ info }) => info.usesProfiles)?.info.id ?? "";
  const choose = (role: "conversation" | "worker", label: string) => (
    <Select
      label={label}
      value={models.find((profile) => profile[role])?.name}
      choices={models.map(({ name }) => ({ value: name, title: name }))}
      onChange={(name) => api.AssignModel(role, name).catch(toastError)}
    />
  );
  return (
    <Section title="Roles">
      <Rows>
        <Row
          title="Conversation"
          detail={
            <>
              Answers in the panel, unless a thread picks another.
              {engine && <TrialResult engine={engine} />}
            </>
          }
        >
          {engine && <TryButton engine={engine} />}
          {choose("conversation", "Conversation model")}
        </Row>
        <Row
          title="Worker"
          detail="Names threads. It sees the start of a thread's first message, whichever agent answers."
        >
          {choose("worker", "Worker model")}
        </Row>
      </Rows>
    </Section>
  );
}
