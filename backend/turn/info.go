package turn

// Info is what an engine declares about itself.
type Info struct {
	ID string `json:"id"`
	// Title also signs the engine's writes.
	Title    string    `json:"title"`
	Purposes []Purpose `json:"purposes" ts_type:"string[]"`
	// Modes always holds ModeAsk, the default.
	Modes     []Mode   `json:"modes" ts_type:"string[]"`
	Options   []Option `json:"options"`
	Steerable bool     `json:"steerable"`
	// ReadsHistory engines keep no session of their own: they call Host.History, and need no recap.
	ReadsHistory bool `json:"readsHistory"`
	// Literal engines have no model: they take what the person types at its word.
	Literal bool `json:"literal"`
	// UsesProfiles engines run on Downbeat's model profiles, so their key errors point there.
	UsesProfiles bool `json:"usesProfiles"`
	// Takes and Makes are media types, such as image/png.
	Takes []string `json:"takes"`
	Makes []string `json:"makes"`
	// AnswersFor lists other engine ids that this engine serves.
	AnswersFor []string `json:"answersFor"`
	// Suggested engines are offered first to someone who has none.
	Suggested bool   `json:"suggested"`
	DocsURL   string `json:"docsUrl"`
}

// Option describes one setting. The settings form is drawn from it and values are checked against it.
type Option struct {
	Key   string `json:"key"`
	Title string `json:"title"`
	Help  string `json:"help,omitempty"`
	// Choices, when set, are the only values allowed.
	Choices []string `json:"choices,omitempty"`
	// PerThread options may be overridden by a thread.
	PerThread bool `json:"perThread"`
}

// Pick is a live list of values for one option.
type Pick struct {
	Key      string   `json:"key"`
	Title    string   `json:"title"`
	Choices  []Choice `json:"choices"`
	FreeText bool     `json:"freeText"`
}

// Choice is one value of a Pick.
type Choice struct {
	Value       string `json:"value"`
	Title       string `json:"title"`
	SearchesWeb bool   `json:"searchesWeb,omitempty"`
}

// Need is the one thing that an engine lacks.
type Need string

// What an engine may need before it can take a turn.
const (
	NeedInstall Need = "install"
	NeedRepair  Need = "repair"
	NeedSignIn  Need = "sign-in"
	NeedModel   Need = "model"
	NeedService Need = "service"
)

// Availability says whether an engine can take a turn now.
type Availability struct {
	OK   bool `json:"ok"`
	Need Need `json:"need"`
	// Reason names the cause and the next step.
	Reason string `json:"reason,omitempty"`
	// Purposes, when set, are fewer than Info.Purposes.
	Purposes []Purpose `json:"purposes,omitempty" ts_type:"string[]"`
	// ConfigDir is where the agent looks for its sign-in.
	ConfigDir string `json:"configDir,omitempty"`
	CLI       *CLI   `json:"cli,omitempty"`
}

// CLI is the result of looking for an agent's program.
type CLI struct {
	State    string    `json:"state" ts_type:"'ready'|'missing'|'broken'"`
	Path     string    `json:"path"`
	Source   string    `json:"source"`
	Version  string    `json:"version"`
	Attempts []Attempt `json:"attempts"`
	Searched []string  `json:"searched"`
	Notes    []string  `json:"notes"`
	Platform string    `json:"platform"`
	AppPath  string    `json:"appPath"`
}

// Attempt is one candidate program and what running it showed.
type Attempt struct {
	Path    string `json:"path"`
	Source  string `json:"source"`
	OK      bool   `json:"ok"`
	Outcome string `json:"outcome"`
}
