export namespace turn {
	
	export interface Button {
	    label: string;
	    action: 'install'|'sign-in'|'settings'|'retry-with'|'say'|'install-plugin'|'report'|'investigate';
	    engine?: string;
	    pane?: string;
	    message?: string;
	    plugin?: string;
	    candidates?: string[];
	}
	export interface Retry {
	    attempt: number;
	    limit: number;
	    reason: string;
	    since: string;
	    delayMs?: number;
	    durationMs?: number;
	    recovered?: boolean;
	}
	export interface ChangedItem {
	    verb: 'created'|'updated'|'deleted';
	    key: string;
	    title: string;
	}
	export interface Changes {
	    created: number;
	    updated: number;
	    deleted: number;
	    items: ChangedItem[];
	}
	export interface Card {
	    id: string;
	    schema: string;
	    title: string;
	    data: unknown;
	    version: number;
	    changedBy: string;
	}
	export interface Question {
	    text: string;
	    options?: string[];
	    multiple?: boolean;
	    freeText?: boolean;
	}
	export interface Trace {
	    name: string;
	    action: 'command'|'edit'|'read'|'search'|'fetch'|'plan'|'app'|'other';
	    args?: string;
	    ok: boolean;
	    summary: string;
	    durationMs: number;
	    outcome: 'success'|'no-match'|'condition-false'|'failed'|'declined'|'timed-out'|'interrupted';
	    exitCode?: number;
	    output?: string;
	}
	export interface Media {
	    id: string;
	    name: string;
	    type: string;
	    size: number;
	}
	export interface Focus {
	    kind: string;
	    id?: string;
	    key?: string;
	    title?: string;
	}
	export interface Block {
	    kind: 'text'|'media'|'trace'|'question'|'card'|'status'|'note'|'changes'|'retry'|'error';
	    text?: string;
	    details?: string;
	    focus?: Focus[];
	    attachments?: Media[];
	    steerId?: string;
	    media?: Media;
	    trace?: Trace;
	    question?: Question;
	    card?: Card;
	    changes?: Changes;
	    retry?: Retry;
	    buttons?: Button[];
	}
	
	
	
	
	
	
	export interface Message {
	    seq: number;
	    role: 'user'|'agent'|'system';
	    runId: string;
	    at: string;
	    block: Block;
	}
	
	

}

