import { createRoot } from "react-dom/client";
import { useDrawnMark } from "../src/shell/drawn";

/** The least that a React page in the window can be. */
function Floor() {
  useDrawnMark();
  return <p>Empty</p>;
}

createRoot(document.getElementById("root") as HTMLElement).render(<Floor />);
