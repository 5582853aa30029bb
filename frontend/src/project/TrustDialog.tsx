import { useQuery } from "@tanstack/react-query";
import { api } from "@/api";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Code } from "@/ui/Code";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Fold } from "@/ui/Fold";
import { Form } from "@/ui/Form";
import { Section } from "@/ui/Page";
import { Loaded } from "@/ui/States";
import { CommandTable } from "./Commands";
import type { TrustAnswer } from "./trust";

type Props = { boardId: number; without?: string; close: (answer?: TrustAnswer) => void };

export default function TrustDialog({ boardId, without, close }: Props) {
  // A copy of its own, which nothing refreshes behind the person's back: they trust exactly what they read.
  const setup = useQuery({ queryKey: ["trust", boardId], queryFn: () => api.Setup(boardId), gcTime: 0 });
  return (
    <Dialog wide title="Trust this repository's commands?" description={setup.data?.warning} onClose={() => close()}>
      <Loaded query={setup}>
        {({ commands, agentFiles, digest }) => (
          <Form
            save={() =>
              api.Trust(boardId, digest).then(
                () => close("trusted"),
                (error) => setup.refetch().then(() => Promise.reject(error)),
              )
            }
          >
            {(busy) => (
              <>
                <CommandTable commands={commands} />
                {agentFiles.length > 0 && (
                  <Section
                    title="Agent configuration and workflows"
                    description="Hooks, servers and permissions that agents load from the repository."
                  >
                    {agentFiles.map((file, index) => (
                      <Fold
                        key={index}
                        initiallyOpen={!file.trusted && agentFiles.length <= 5}
                        summary={
                          <>
                            <span className="truncate font-mono text-text">{file.path}</span>
                            {!file.trusted && <Badge tone="warn">new or changed</Badge>}
                            {file.cut && <Badge>only the start is shown</Badge>}
                          </>
                        }
                      >
                        <Code wrap code={file.text} />
                      </Fold>
                    ))}
                  </Section>
                )}
                <DialogActions>
                  <p className="flex-1 text-muted text-sm">If any of it changes, you are asked again.</p>
                  <Button onClick={() => close()}>Not now</Button>
                  {without && <Button onClick={() => close("without")}>{without}</Button>}
                  <Button type="submit" variant="primary" busy={busy}>
                    Trust
                  </Button>
                </DialogActions>
              </>
            )}
          </Form>
        )}
      </Loaded>
    </Dialog>
  );
}
