import { LoaderCircle } from "lucide-react";

export function Spinner() {
  // A stepped turn repaints 8 times a second, not 60, which counts on a machine without a GPU.
  return <LoaderCircle aria-hidden className="animate-spin [animation-timing-function:steps(8)]" />;
}
