import { useState } from "react";
import { api, type backlog } from "@/api";
import { Commands } from "@/project/Commands";
import { useProject } from "@/project/current";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { askText, confirm, showDialog } from "@/ui/dialogs";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Row, Rows, Section } from "@/ui/Page";
import { toastError } from "@/ui/toasts";
import { LandingSelect } from "./LandingSelect";

const rename = (what: string, initial: string, save: (name: string) => Promise<void>) =>
  askText({ title: `Rename the ${what}`, label: "Name", action: "Rename", initial, save });

export default function ProjectPane() {
  const project = useProject();
  const withRepository = project.boards.filter((board) => board.repo);

  async function remove({ id, name }: backlog.Board) {
    const description = "Only an empty board can be removed. Its repository is not touched.";
    if (await confirm({ title: `Remove “${name}”?`, description, action: "Remove", danger: true })) {
      await api.RemoveBoard(project.id, id).catch(toastError);
    }
  }

  return (
    <>
      <Section title="Project">
        <Rows>
          <Row title={project.name} detail={`${project.folder} · keys like ${project.prefix}-1`}>
            <Button
              aria-label="Rename the project"
              onClick={() => rename("project", project.name, (name) => api.RenameProject(project.id, name))}
            >
              Rename
            </Button>
          </Row>
        </Rows>
      </Section>
      <Section
        title="Boards"
        actions={
          <Button onClick={() => showDialog((close) => <NewBoard projectId={project.id} close={close} />)}>
            Add a board
          </Button>
        }
      >
        <Rows>
          {project.boards.map((board) => (
            <Row key={board.id} title={board.name} detail={board.repo || "No repository"}>
              {board.repo && <LandingSelect boardId={board.id} />}
              {project.boards.length > 1 && (
                <Button variant="ghost" onClick={() => remove(board)}>
                  Remove
                </Button>
              )}
              <Button
                aria-label={`Rename the board ${board.name}`}
                onClick={() => rename("board", board.name, (name) => api.RenameBoard(project.id, board.id, name))}
              >
                Rename
              </Button>
            </Row>
          ))}
        </Rows>
      </Section>
      {withRepository.map((board) => (
        <Commands
          key={board.id}
          board={board}
          title={withRepository.length > 1 ? `Commands of ${board.name}` : undefined}
        />
      ))}
    </>
  );
}

function NewBoard({ projectId, close }: { projectId: number; close: () => void }) {
  const [name, setName] = useState("");
  const [folder, setFolder] = useState("");
  return (
    <Dialog title="Add a board" onClose={close}>
      <Form save={() => api.CreateBoard(projectId, name, folder).then(() => close())}>
        {(busy) => (
          <>
            <Field label="Name">
              <Input value={name} onChange={(event) => setName(event.target.value)} />
            </Field>
            <Field label="Repository" help="Leave it empty for a board of work that is not code.">
              <Input value={folder} onChange={(event) => setFolder(event.target.value)} />
            </Field>
            <DialogActions>
              <Button
                className="mr-auto"
                onClick={() => api.ChooseFolder().then((chosen) => chosen && setFolder(chosen), toastError)}
              >
                Choose a folder
              </Button>
              <Button onClick={() => close()}>Cancel</Button>
              <Button type="submit" variant="primary" busy={busy} disabled={!name.trim()}>
                Add
              </Button>
            </DialogActions>
          </>
        )}
      </Form>
    </Dialog>
  );
}
