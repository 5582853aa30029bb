import { AgentList } from "@/agents/AgentList";
import { go } from "@/shell/navigation";
import { Button } from "@/ui/Button";
import { Commands } from "./Commands";
import { boardOf, useProject } from "./current";

/** Shown once, when a folder has become a project. All of it is in the settings too. */
export default function SetupPage() {
  const project = useProject();
  const board = boardOf(project);
  return (
    <>
      <div className="min-h-0 flex-1 overflow-y-auto">
        <div className="mx-auto flex max-w-190 flex-col gap-7 px-8 pt-12 pb-8">
          <section className="flex flex-col gap-4">
            <header>
              <h1 className="font-semibold text-xl">Choose who does the work</h1>
              <p className="mt-1 text-muted">
                Downbeat uses the agents you already have. One is enough, and the backlog works with none.
              </p>
            </header>
            <AgentList />
          </section>
          {board.repo && <Commands board={board} />}
        </div>
      </div>
      <footer className="border-t">
        <div className="mx-auto flex max-w-190 items-center gap-3 px-8 py-3">
          <p className="flex-1 text-muted">You can change all of this later, in Settings.</p>
          <Button variant="primary" className="h-8! px-4!" onClick={() => go({ page: "board" })}>
            Go to the board
          </Button>
        </div>
      </footer>
    </>
  );
}
