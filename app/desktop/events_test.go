package desktop

import (
	"encoding/json"
	"testing"

	"downbeat/backend/conductor"
	"downbeat/backend/store"
)

func TestNewsIsBatchedNumberedAndBounded(t *testing.T) {
	news := newPump()
	news.changed([]store.Entry{{Seq: 1, Kind: "ticket", ID: "SHOP-1"}, {Seq: 2, Kind: "ticket", ID: "SHOP-1"}})
	news.happened(conductor.Event{Text: "one"})
	news.happened(conductor.Event{Text: "two"})

	batches, resume := make(chan Batch), make(chan struct{}, 2)
	go news.run(t.Context(), func(text json.RawMessage) {
		var batch Batch
		if err := json.Unmarshal(text, &batch); err != nil {
			t.Error(err)
		}
		batches <- batch
		<-resume
	})
	if first := <-batches; first.Number != 1 || len(first.Changes) != 1 || len(first.Events) != 2 || first.Events[1].Text != "two" {
		t.Errorf("the first batch is %+v", first)
	}
	for range maxBatch + 1 {
		news.happened(conductor.Event{})
	}
	close(resume)
	if second := <-batches; second.Number != 2 || len(second.Events) != 0 || second.Changes[0].Kind != store.Reset {
		t.Errorf("a view that fell behind got batch %d, with %d events and %+v", second.Number, len(second.Events), second.Changes)
	}
}
