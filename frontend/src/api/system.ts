import { toastError } from "@/ui/toasts";
import { ClipboardSetText } from "../../wailsjs/runtime/runtime";
import { api } from ".";

export const openLink = (address: string) => api.OpenLink(address).catch(toastError);

export const copyText = (text: string) => ClipboardSetText(text);

export const mediaAddress = (id: string) => `/media/${encodeURIComponent(id)}`;
