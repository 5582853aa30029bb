import { Paperclip } from "lucide-react";
import type { turn } from "@/api";
import { mediaAddress } from "@/api/system";
import { Dialog } from "@/ui/Dialog";
import { showDialog } from "@/ui/dialogs";
import { bytes } from "@/ui/format";

export const isPicture = ({ type }: turn.Media) => /^image\/(png|jpeg|gif|webp)$/.test(type);

export function Media({ media, caption }: { media: turn.Media; caption?: string }) {
  const enlarge = () =>
    showDialog((close) => (
      <Dialog wide title={media.name} description={caption} onClose={close}>
        <img src={mediaAddress(media.id)} alt={caption || media.name} />
      </Dialog>
    ));
  return (
    <figure className="flex max-w-full flex-col items-start gap-1">
      {isPicture(media) ? (
        // The height is fixed so that the transcript does not jump when the picture arrives.
        <button type="button" className="box h-32 max-w-full overflow-hidden" onClick={enlarge}>
          <img src={mediaAddress(media.id)} alt={caption || media.name} className="h-full object-scale-down" />
        </button>
      ) : (
        <span className="box flex max-w-full items-center gap-1.5 px-2 py-1 text-sm">
          <Paperclip className="text-muted" />
          <span className="truncate">{media.name}</span>
          <span className="shrink-0 text-muted">{bytes(media.size)}</span>
        </span>
      )}
      {caption && <figcaption className="wrap-anywhere text-muted text-sm">{caption}</figcaption>}
    </figure>
  );
}
