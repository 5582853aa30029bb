package delivery_test

import (
	"os"
	"reflect"
	"slices"
	"testing"

	"downbeat/backend/delivery"
	"downbeat/backend/fault"
	"downbeat/backend/git/gittest"
)

func TestOpeningAnyPartOfARepositoryFindsItsProjectAndWritesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t, "src/a.txt", "a"))
	linked := gittest.TempDir(t)
	r.repo.Git("worktree", "add", "-q", "-b", "mine", linked)
	for _, folder := range []string{r.repo.Path("src"), linked} {
		opened := must(r.Delivery.Open(t.Context(), delivery.OpenRequest{Folder: folder}))
		project, board, err := r.Delivery.ProjectAt(t.Context(), folder)
		if opened.Created || opened.Project.ID != r.project || project.ID != r.project || board != r.board {
			t.Errorf("%s: opened %+v, found project %d, %v", folder, opened, project.ID, err)
		}
	}
	if status := r.repo.Git("status", "--porcelain", "--ignored"); status != "" {
		t.Errorf("the checkout changed: %s", status)
	}
}

func TestAPlainFolderAsksFirstAndCanBecomeARepositoryLater(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	plain := r.repo.At(gittest.TempDir(t))
	r.wantFault(errorOf(r.Delivery.Open(t.Context(), delivery.OpenRequest{Folder: plain.Path("missing")})), fault.NotFound, "no folder")
	r.wantFault(errorOf(r.Delivery.Open(t.Context(), delivery.OpenRequest{Folder: plain.Dir})), fault.Confirm, "git init")

	first := must(r.Delivery.Open(t.Context(), delivery.OpenRequest{Folder: plain.Dir, WithoutRepository: true}))
	plain.Git("init", "-q")
	again := must(r.Delivery.Open(t.Context(), delivery.OpenRequest{Folder: plain.Dir}))
	if first.Project.Boards[0].Repo != "" || again.Project.ID != first.Project.ID || again.Project.Boards[0].Repo != plain.Dir {
		t.Fatalf("first %+v, then %+v", first, again)
	}
}

func TestAMovedRepositoryIsNamedAndThenRecognised(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	r.started().Write("new.txt", "new\n")
	moved := r.repo.At(r.repo.Dir + " moved")
	check(os.Rename(r.repo.Dir, moved.Dir))
	r.wantFault(r.merge(), fault.NotFound, "If it was moved")

	if opened := must(r.Delivery.Open(t.Context(), delivery.OpenRequest{Folder: moved.Dir})); opened.Created || opened.Project.Folder != moved.Dir {
		t.Fatalf("opened %+v", opened)
	}
	if check(r.merge()); moved.Read("new.txt") != "new\n" {
		t.Fatal("the work did not land")
	}
}

func TestCommandsAreProposedFromWhatIsThere(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t, ".gitignore", ".env*\n!.env.example\n", ".env.example", "", "pnpm-lock.yaml", "", "go.mod", "",
		"package.json", "\ufeff"+`{"scripts": {"test": "vitest", "lint": "biome check", "dev": "vite"}}`))
	r.repo.Write(".env", "", "api/.env.local", "", ".env.production", "")
	want := delivery.Commands{
		Setup: []string{"pnpm install --frozen-lockfile"}, Checks: []string{"pnpm run lint", "pnpm run test", "go test ./..."},
		Dev: []string{"pnpm run dev"}, EnvFiles: []string{"/.env", "/api/.env.local"},
	}
	if setup := r.setup(); !reflect.DeepEqual(setup.Commands, want) || setup.Source != delivery.Proposed || setup.Trusted {
		t.Fatalf("got %+v", setup)
	}
	r.repo.Write("Makefile", "check := no\nbuild test: deps.txt\n\techo run: it\n")
	if got := r.setup().Commands; !slices.Equal(got.Checks, []string{"make test"}) || !slices.Equal(got.Dev, want.Dev) {
		t.Fatalf("with a Makefile: %+v", got)
	}
}

func TestCommandsAreKeptLocallyOrInTheRepository(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	commands := delivery.Commands{Setup: []string{"echo a: b # c", "if true\nthen ls\nfi"}, Checks: []string{"true"}, Dev: []string{}, EnvFiles: []string{"*.pem"}}
	for _, source := range []delivery.Source{delivery.Local, delivery.Repository} {
		check(r.Delivery.SaveCommands(t.Context(), r.board, commands, source == delivery.Repository))
		setup := r.setup()
		if written := r.repo.Read(".downbeat/config.yaml") != ""; !reflect.DeepEqual(setup.Commands, commands) || setup.Source != source || !setup.Trusted || written != (source == delivery.Repository) {
			t.Fatalf("%s: got %+v, file written: %v", source, setup, written)
		}
	}
}

func TestTheConfigFileIsReadAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, gittest.New(t))
	for _, text := range []string{
		"setup:\n  - npm ci\nchecks:\n  - true\n",
		"\ufeff# ours\r\nsetup: npm ci\r\nchecks: [\"true\"]\r\ndev:\r\n",
		"\xff\xfe" + "s\x00e\x00t\x00u\x00p\x00:\x00 \x00n\x00p\x00m\x00 \x00c\x00i\x00\n\x00c\x00h\x00e\x00c\x00k\x00s\x00:\x00 \x00t\x00r\x00u\x00e\x00",
	} {
		r.repo.Write(".downbeat/config.yaml", text)
		if got := r.setup().Commands; !slices.Equal(got.Setup, []string{"npm ci"}) || !slices.Equal(got.Checks, []string{"true"}) {
			t.Errorf("%q gave %+v", text, got)
		}
	}
	for text, words := range map[string]string{
		"setup: ls\ncheck: ls\n":            `line 2: unknown field "check"`,
		"setup:\n  - ls\n  - echo a: b\n":   "line 3",
		"setup: ls\nsetup: pwd\n":           "line 2",
		"setup: ls\nchecks: echo caf\xe9\n": "line 2: this is not UTF-8",
	} {
		r.repo.Write(".downbeat/config.yaml", text)
		r.wantFault(errorOf(r.Delivery.Setup(t.Context(), r.board)), fault.Invalid, words)
	}
}
