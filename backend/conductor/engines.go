package conductor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"downbeat/backend/fault"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

const settingLastEngine = "engine/last"

func optionsKey(engineID string) string { return "engine/" + engineID + "/options" }

// EngineInfo is an engine's description and the person's settings for it.
type EngineInfo struct {
	Info    turn.Info    `json:"info"`
	Options turn.Options `json:"options" ts_type:"Record<string,string>"`
	// LastUsed marks the engine that new threads try first.
	LastUsed bool `json:"lastUsed"`
}

// Engines describes the engines at once, without looking for their programs.
func (c *Conductor) Engines(ctx context.Context) ([]EngineInfo, error) {
	last, err := store.Setting[string](c.store.Read(ctx), settingLastEngine)
	if err != nil {
		return nil, err
	}
	var list []EngineInfo
	for _, engine := range c.deps.Engines() {
		info := engine.Describe()
		options, err := c.options(ctx, info.ID, nil)
		if err != nil {
			return nil, err
		}
		list = append(list, EngineInfo{info, options, info.ID == last})
	}
	return list, nil
}

// Engine returns the engine that serves an id.
func (c *Conductor) Engine(id string) (turn.Engine, error) {
	var known []string
	for _, engine := range c.deps.Engines() {
		info := engine.Describe()
		if info.ID == id || slices.Contains(info.AnswersFor, id) {
			return engine, nil
		}
		known = append(known, info.ID)
	}
	return nil, fault.New(fault.NotFound, "there is no engine %.40q. The engines are: %s", id, strings.Join(known, ", "))
}

// options returns an engine's settings with overrides laid over them.
func (c *Conductor) options(ctx context.Context, engineID string, overrides turn.Options) (turn.Options, error) {
	saved, err := store.Setting[turn.Options](c.store.Read(ctx), optionsKey(engineID))
	options := turn.Options{}
	maps.Copy(options, saved)
	maps.Copy(options, overrides)
	return options, err
}

// CheckEngine says whether an engine is ready. It may run the agent's program, which can take seconds.
func (c *Conductor) CheckEngine(ctx context.Context, id string, refresh bool) (turn.Availability, error) {
	engine, err := c.Engine(id)
	if err != nil {
		return turn.Availability{}, err
	}
	options, err := c.options(ctx, engine.Describe().ID, nil)
	if err != nil {
		return turn.Availability{}, err
	}
	return engine.Check(ctx, options, refresh), nil
}

// SetupSteps returns the commands that install an engine and sign in to it; an engine with no program has none.
func (c *Conductor) SetupSteps(ctx context.Context, id string) (turn.SetupSteps, error) {
	engine, err := c.Engine(id)
	installable, ok := engine.(turn.Installable)
	if !ok {
		return turn.SetupSteps{}, err
	}
	options, err := c.options(ctx, engine.Describe().ID, nil)
	if err != nil {
		return turn.SetupSteps{}, err
	}
	return installable.SetupSteps(ctx, options), nil
}

// Picks returns an engine's live lists for the composer, given a thread's overrides.
func (c *Conductor) Picks(ctx context.Context, id string, overrides turn.Options) ([]turn.Pick, error) {
	engine, err := c.Engine(id)
	picker, ok := engine.(turn.Picker)
	if !ok {
		return []turn.Pick{}, err
	}
	if overrides, err = checkOptions(engine.Describe(), overrides, true); err != nil {
		return nil, err
	}
	options, err := c.options(ctx, engine.Describe().ID, overrides)
	if err != nil {
		return nil, err
	}
	return picker.Picks(ctx, options)
}

// SetEngineOptions replaces an engine's settings.
func (c *Conductor) SetEngineOptions(ctx context.Context, id string, options turn.Options) error {
	engine, err := c.Engine(id)
	if err != nil {
		return err
	}
	if options, err = checkOptions(engine.Describe(), options, false); err != nil {
		return err
	}
	return c.store.Write(ctx, func(tx *store.Tx) error { return tx.SetSetting(optionsKey(engine.Describe().ID), options) })
}

// checkOptions returns the options without the empty ones.
func checkOptions(info turn.Info, options turn.Options, ofThread bool) (turn.Options, error) {
	checked := turn.Options{}
	for key, value := range options {
		if value = strings.TrimSpace(value); value == "" {
			continue
		}
		index := slices.IndexFunc(info.Options, func(option turn.Option) bool { return option.Key == key && (option.PerThread || !ofThread) })
		if index < 0 {
			return nil, fault.New(fault.Invalid, "%s has no option %.40q that can be set here", info.Title, key)
		}
		if choices := info.Options[index].Choices; len(choices) > 0 && !slices.Contains(choices, value) {
			return nil, fault.New(fault.Invalid, "%.40q is not a valid %s for %s. Use one of: %s", value, key, info.Title, strings.Join(choices, ", "))
		}
		checked[key] = value
	}
	return checked, nil
}

func (c *Conductor) checkSettings(thread *Thread) error {
	engine, err := c.Engine(thread.Engine)
	if err != nil {
		return err
	}
	info := engine.Describe()
	if !slices.Contains(info.Purposes, thread.Purpose) {
		return fault.New(fault.Refused, "%s cannot take %s turns. Choose another agent", info.Title, thread.Purpose)
	}
	if !slices.Contains(info.Modes, thread.Mode) {
		return fault.New(fault.Invalid, "%s has no permission mode %.40q. Use one of: %s", info.Title, thread.Mode, strings.Trim(fmt.Sprint(info.Modes), "[]"))
	}
	thread.Engine = info.ID
	thread.Options, err = checkOptions(info, thread.Options, true)
	return err
}

// capable returns the engines with a model that declare a purpose, the one used last first.
func (c *Conductor) capable(ctx context.Context, purpose turn.Purpose) (ids []string) {
	engines, err := c.Engines(ctx)
	logFailure(err)
	for _, engine := range engines {
		switch {
		case !slices.Contains(engine.Info.Purposes, purpose) || engine.Info.Literal:
		case engine.LastUsed:
			ids = slices.Insert(ids, 0, engine.Info.ID)
		default:
			ids = append(ids, engine.Info.ID)
		}
	}
	return ids
}

// ReadyEngine returns the first engine but except that can take a turn of this purpose now, or "".
func (c *Conductor) ReadyEngine(ctx context.Context, purpose turn.Purpose, except string) string {
	for _, id := range c.capable(ctx, purpose) {
		if id == except {
			continue
		}
		if state, err := c.CheckEngine(ctx, id, false); err == nil && readyFor(state, purpose) {
			return id
		}
	}
	return ""
}

func readyFor(state turn.Availability, purpose turn.Purpose) bool {
	return state.OK && (state.Purposes == nil || slices.Contains(state.Purposes, purpose))
}

// chooseEngine falls back on one that is not ready: its run keeps the person's message and says what to set up.
func (c *Conductor) chooseEngine(ctx context.Context, purpose turn.Purpose, orMenu bool) string {
	if id := c.ReadyEngine(ctx, purpose, ""); id != "" {
		return id
	}
	// An agent that is installed is one step from ready, so its run says which step.
	for _, id := range c.capable(ctx, purpose) {
		if state, err := c.CheckEngine(ctx, id, false); err == nil && (state.Need == turn.NeedSignIn || state.Need == turn.NeedRepair) {
			return id
		}
	}
	for _, engine := range c.deps.Engines() {
		if info := engine.Describe(); orMenu && info.Literal && slices.Contains(info.Purposes, purpose) {
			return info.ID
		}
	}
	return append(c.capable(ctx, purpose), "")[0]
}
