import { ChevronsUp, Hourglass } from "lucide-react";
import type { Enum } from "~/api/graphql";
import { Badge } from "~/ui/state";

const looks = {
  PROPOSED: { tone: "warn", icon: Hourglass, children: "Proposed" },
  ACTIVE: { tone: "busy", icon: ChevronsUp, children: "In force" },
  LAPSED: { tone: "neutral", children: "Lapsed" },
  ENDED: { tone: "neutral", children: "Ended" },
} as const;

export const SurgeBadge = ({ state }: { state: Enum<"SurgeState"> }) => <Badge {...looks[state]} />;

/** Such as "Raise fleet-isolation from 20 to 300". */
export const surgeSentence = ({ limit, usualMax, max }: { limit: string; usualMax: number; max: number }) =>
  `Raise ${limit} from ${usualMax.toLocaleString()} to ${max.toLocaleString()}`;
