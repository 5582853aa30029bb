import { Monitor, Moon, Sun } from "lucide-react";
import { remember, usePreference } from "@/api/preferences";
import { shortcutLabel } from "@/ui/keys";
import { Select } from "@/ui/Menu";
import { Row, Rows, Section } from "@/ui/Page";

const themes = [
  { value: "", title: "Follow the system", icon: Monitor },
  { value: "light", title: "Light", icon: Sun },
  { value: "dark", title: "Dark", icon: Moon },
];

const sendKeys = [
  { value: "", title: "Enter", hint: "Shift+Enter starts a new line" },
  { value: "mod+enter", title: shortcutLabel("mod+enter"), hint: "Enter starts a new line" },
];

export default function AppearancePane() {
  return (
    <Section title="Appearance">
      <Rows>
        <Row title="Theme">
          <Select
            label="Theme"
            value={usePreference("theme")}
            choices={themes}
            onChange={(theme) => remember("theme", theme)}
          />
        </Row>
        <Row title="Send a message with">
          <Select
            label="Send with"
            value={usePreference("sendKey")}
            choices={sendKeys}
            onChange={(key) => remember("sendKey", key)}
          />
        </Row>
      </Rows>
    </Section>
  );
}
