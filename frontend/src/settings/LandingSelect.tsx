import { useQuery } from "@tanstack/react-query";
import { api } from "@/api";
import { landingQuery } from "@/api/delivery";
import { Select } from "@/ui/Menu";
import { toastError } from "@/ui/toasts";

const ways = [
  { value: "local", title: "Lands locally", hint: "Merges on this machine, and pushes nothing" },
  { value: "gh", title: "Lands on GitHub", hint: "Pushes, and opens a pull request with your gh" },
  { value: "glab", title: "Lands on GitLab", hint: "Pushes, and opens a merge request with your glab" },
];

export function LandingSelect({ boardId }: { boardId: number }) {
  const way = useQuery(landingQuery(boardId)).data;
  return (
    <Select
      label="Landing"
      value={way}
      choices={ways}
      onChange={(to) => api.SetLanding(boardId, to).catch(toastError)}
    />
  );
}
